-- Finds, asks and restarts the server.
local M = {}

---@param message string
---@param level? integer One of vim.log.levels; the default is ERROR.
function M.notify(message, level)
  vim.notify('crd-ls: ' .. message, level or vim.log.levels.ERROR)
end

--- Returns the current buffer's client, or else any that runs.
---@return vim.lsp.Client?
function M.client()
  local attached = vim.lsp.get_clients({ name = 'crd_ls', bufnr = 0 })
  local clients = #attached > 0 and attached or vim.lsp.get_clients({ name = 'crd_ls' })
  return clients[#clients]
end

--- Sends a request, and tells the user if it fails.
---@param client vim.lsp.Client
---@param method string
---@param params table
---@param on_result fun(result: any)
function M.request(client, method, params, on_result)
  ---@diagnostic disable-next-line: param-type-mismatch (Neovim's types list only the standard methods)
  client:request(method, params, function(err, result)
    if err then
      M.notify(err.message)
    else
      on_result(result)
    end
  end)
end

--- Moves a client's buffers to a new process with the same settings.
---@param client vim.lsp.Client
function M.restart(client)
  local buffers = vim.tbl_keys(client.attached_buffers)
  local config = vim.tbl_extend('force', client.config, { settings = client.settings })
  for _, buffer in ipairs(buffers) do
    vim.lsp.buf_detach_client(buffer, client.id)
  end
  client:stop()
  local id = vim.lsp.start(config, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  if id then
    for _, buffer in ipairs(buffers) do
      vim.lsp.buf_attach_client(buffer, id)
    end
  end
end

return M
