-- Read-only buffers: the CRDs that templates give, and what builds apply.
local server = require('crd-ls.server')

local M = {}

--- The templates of a file, or only that of one kind.
---@class crd-ls.Templates
---@field uri string
---@field kind? string

--- What each buffer shows. The workspace is named by its root, since a restart replaces the client.
---@type table<integer, { root: string?, method: string, source: crd-ls.Templates }>
local views = {}

---@param client vim.lsp.Client
---@param buffer integer
local function fill(client, buffer)
  server.request(client, views[buffer].method, views[buffer].source, function(result)
    if not vim.api.nvim_buf_is_loaded(buffer) then
      return
    end
    local lines = vim.split(result.text, '\n', { trimempty = true })
    if not vim.deep_equal(lines, vim.api.nvim_buf_get_lines(buffer, 0, -1, true)) then
      vim.bo[buffer].modifiable = true
      vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
      vim.bo[buffer].modifiable = false
    end
  end)
end

---@param client vim.lsp.Client
---@param method string
---@param source crd-ls.Templates
---@param title string
---@return integer buffer
local function view_of(client, method, source, title)
  for buffer, view in pairs(views) do
    if view.method == method and vim.deep_equal(view.source, source) then
      return buffer
    end
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  views[buffer] = { root = client.root_dir, method = method, source = source }
  vim.api.nvim_buf_set_name(buffer, ('crd-ls://%s/%s'):format(vim.uri_to_fname(source.uri), title))
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].filetype = 'yaml'
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buffer,
    callback = function()
      views[buffer] = nil
    end,
  })
  return buffer
end

--- Shows a view beside the current window, which keeps the cursor.
---@param client vim.lsp.Client
---@param buffer integer
local function show(client, buffer)
  if vim.fn.bufwinid(buffer) == -1 then
    vim.api.nvim_open_win(buffer, false, { split = 'right' })
  end
  fill(client, buffer)
end

---@param client vim.lsp.Client
---@param templates crd-ls.Templates
function M.show_crds(client, templates)
  show(client, view_of(client, 'crd-ls/derivedCRD', templates, templates.kind or 'CRDs'))
end

---@param client vim.lsp.Client
---@param uri string
function M.show_rendered(client, uri)
  show(client, view_of(client, 'crd-ls/render', { uri = uri }, 'rendered'))
end

---@param client vim.lsp.Client
function M.refresh(client)
  for buffer, view in pairs(views) do
    if view.root == client.root_dir then
      fill(client, buffer)
    end
  end
end

return M
