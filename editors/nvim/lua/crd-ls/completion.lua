-- Fits Neovim's own completion to manifests.
local M = {}

--- Opens the menu with nothing inserted, whatever 'completeopt' says.
local function open_menu()
  local buffer = vim.api.nvim_get_current_buf()
  local own = vim.bo[buffer].completeopt
  vim.bo[buffer].completeopt = vim.o.completeopt .. ',menuone,noselect'
  vim.api.nvim_create_autocmd({ 'CompleteDone', 'InsertCharPre', 'InsertLeave' }, {
    group = vim.api.nvim_create_augroup('crd-ls.menu', {}),
    buffer = buffer,
    callback = function(event)
      if event.event ~= 'InsertCharPre' or vim.fn.pumvisible() == 0 then
        vim.bo[buffer].completeopt = own
        vim.api.nvim_del_augroup_by_id(event.group)
      end
    end,
  })
  vim.lsp.completion.get()
end

--- Goes on after an accepted key: writes the rest of its block, if that was held back, and offers what comes next.
---@param command lsp.Command
function M.suggest(command)
  local is_own_menu = vim.tbl_get(vim.v.completed_item, 'user_data', 'nvim', 'lsp') ~= nil
  local rest = vim.tbl_get(command, 'arguments', 1) ---@type string?
  if rest then
    local row, column = unpack(vim.api.nvim_win_get_cursor(0)) ---@type integer, integer
    local lines = vim.split(rest:gsub('\n', '\n' .. vim.fn.getline(row):match('^%s*')), '\n')
    vim.api.nvim_buf_set_text(0, row - 1, column, row - 1, column, lines)
    vim.api.nvim_win_set_cursor(0, { row + #lines - 1, #lines[#lines] })
  end
  if is_own_menu then -- a completion plugin has its own
    vim.schedule(open_menu)
  end
end

--- Neovim has one snippet at a time. Within one, a block is cut at its first tab stop and inserted as plain text.
---@param item lsp.CompletionItem
local function flatten(item)
  local edit = item.textEdit --[[@as lsp.TextEdit]]
  local key, rest = edit.newText:match('^([^\n$\\]*)(\n[^$\\]*)%$') ---@type string?, string?
  if key and item.kind == vim.lsp.protocol.CompletionItemKind.Property then
    edit.newText, item.insertTextFormat = key, vim.lsp.protocol.InsertTextFormat.PlainText
    item.command = { title = 'Suggest', command = 'crd-ls.suggest', arguments = { rest } }
  end
end

--- Keeps the keys that a client offers from ending the skeleton that they are typed in.
---@param client vim.lsp.Client
function M.spare_snippets(client)
  local request = client.request
  ---@diagnostic disable-next-line: duplicate-set-field
  client.request = function(self, method, params, handler, ...)
    if method ~= 'textDocument/completion' or not handler or not vim.snippet.active() then
      return request(self, method, params, handler, ...)
    end
    return request(self, method, params, function(err, result, ...)
      vim.iter(result and result.items or {}):each(flatten)
      return handler(err, result, ...)
    end, ...)
  end
end

return M
