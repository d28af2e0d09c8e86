-- Fits Neovim's own completion to manifests.
local M = {}

local Kind = vim.lsp.protocol.CompletionItemKind

--- True while the plugin, not the user, asks for completion.
local is_unasked = false

--- Adds to 'completeopt' for the menu that is about to open.
---@param options string
local function add_for_next_menu(options)
  local buffer = vim.api.nvim_get_current_buf()
  local own = vim.b[buffer].crd_ls_completeopt or vim.bo[buffer].completeopt ---@type string
  vim.b[buffer].crd_ls_completeopt = own
  vim.bo[buffer].completeopt = (own ~= '' and own or vim.go.completeopt) .. ',' .. options
  vim.api.nvim_create_autocmd({ 'CompleteDone', 'InsertLeave' }, {
    group = vim.api.nvim_create_augroup('crd-ls.menu', {}),
    buffer = buffer,
    callback = vim.schedule_wrap(function()
      if vim.fn.pumvisible() == 0 and vim.api.nvim_buf_is_valid(buffer) and vim.b[buffer].crd_ls_completeopt then
        vim.bo[buffer].completeopt, vim.b[buffer].crd_ls_completeopt = own, nil
      end
    end),
  })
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
    vim.schedule(function()
      is_unasked = true
      vim.lsp.omnifunc(1, 0)
      is_unasked = false
    end)
  end
end

--- Neovim has one snippet at a time. Within one, a block is cut at its first tab stop and inserted as plain text.
---@param item lsp.CompletionItem
local function flatten(item)
  local edit = item.textEdit --[[@as lsp.TextEdit]]
  local key, rest = edit.newText:match('^([^\n$\\]*)(\n[^$\\]*)%$') ---@type string?, string?
  if key and item.kind == Kind.Property then
    edit.newText, item.insertTextFormat = key, vim.lsp.protocol.InsertTextFormat.PlainText
    item.command = { title = 'Suggest', command = 'crd-ls.suggest', arguments = { rest } }
  end
end

--- Adapts a client's completions. Neovim has no hook between the answer and the menu.
---@param client vim.lsp.Client
function M.adapt(client)
  local request = client.request
  ---@diagnostic disable-next-line: duplicate-set-field
  client.request = function(self, method, params, handler, ...)
    if method ~= 'textDocument/completion' or not handler then
      return request(self, method, params, handler, ...)
    end
    local must_be_picked = is_unasked
    return request(self, method, params, function(err, result, ...)
      local items = result and result.items or {} ---@type lsp.CompletionItem[]
      for _, item in ipairs(items) do
        must_be_picked = must_be_picked or item.kind == Kind.Value
        if vim.snippet.active() then
          flatten(item)
        end
      end
      if #items > 0 then
        -- Without a menu, a lone skeleton would leave only its label.
        add_for_next_menu(must_be_picked and 'menuone,noselect' or 'menuone')
      end
      return handler(err, result, ...)
    end, ...)
  end
end

return M
