-- Fits Neovim's own completion to manifests.
local M = {}

local Kind, Format = vim.lsp.protocol.CompletionItemKind, vim.lsp.protocol.InsertTextFormat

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

--- Offers what comes after an accepted key.
function M.suggest()
  if vim.tbl_get(vim.v.completed_item, 'user_data', 'nvim', 'lsp') then -- a completion plugin has its own menu
    vim.schedule(function()
      is_unasked = true
      vim.lsp.omnifunc(1, 0)
      is_unasked = false
    end)
  end
end

--- Writes the part of an accepted item that was held back.
---@param command lsp.Command
function M.finish(command)
  local held = command.arguments[1] --[[@as { rest: string, continues: boolean }]]
  local row, column = unpack(vim.api.nvim_win_get_cursor(0)) ---@type integer, integer
  local lines = vim.split(held.rest:gsub('\n', '\n' .. vim.fn.getline(row):match('^%s*')), '\n')
  vim.api.nvim_buf_set_text(0, row - 1, column, row - 1, column, lines)
  vim.api.nvim_win_set_cursor(0, { row + #lines - 1, #lines[#lines] + (#lines == 1 and column or 0) })
  if held.continues then
    M.suggest()
  end
end

--- Holds back the part of an item that Neovim would spoil, until the item is accepted.
---@param item lsp.CompletionItem
local function hold_back(item)
  local edit = item.textEdit --[[@as lsp.TextEdit]]
  local word, rest ---@type string?, string?
  if item.insertTextFormat == Format.Snippet then
    if vim.snippet.active() and item.kind == Kind.Property then
      -- There is one snippet at a time, so within one a block ends at its first tab stop.
      word, rest = edit.newText:match('^([^\n$\\]*)(\n[^$\\]*)%$')
    end
  elseif vim.fn.has('nvim-0.12') == 0 then
    word, rest = edit.newText:match('^(%S*)(%s.*)$') -- 0.11 cuts plain text at a space
  end
  if word then
    edit.newText, item.insertTextFormat = word, Format.PlainText
    local held = { rest = rest, continues = item.command ~= nil }
    item.command = { title = 'Finish', command = 'crd-ls.finishCompletion', arguments = { held } }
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
        hold_back(item)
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
