-- Serves buffers that have no name. Neovim finds the buffer for a server's errors and edits by its name alone.
local M = {}

--- Gives an unnamed buffer a name that is no file's, until it is written to one.
---@param buffer integer
---@param client vim.lsp.Client
function M.name(buffer, client)
  if not vim.lsp.buf_is_attached(buffer, client.id) or vim.api.nvim_buf_get_name(buffer) ~= '' then
    return
  end
  local is_other_yaml = vim.api.nvim_buf_call(buffer, function()
    return vim.fn.wordcount().words > 0 and not require('crd-ls.manifest').is_current()
  end)
  if is_other_yaml then
    return
  end
  local function rename(name)
    local clients = vim.lsp.get_clients({ bufnr = buffer })
    for _, each in ipairs(clients) do
      vim.lsp.buf_detach_client(buffer, each.id)
    end
    vim.api.nvim_buf_set_name(buffer, name)
    for _, each in ipairs(clients) do
      vim.lsp.buf_attach_client(buffer, each.id)
    end
  end
  local name = 'untitled://' .. buffer
  rename(name)
  -- Does what `:write FILE` does for a buffer with no name.
  vim.api.nvim_create_autocmd('BufWriteCmd', {
    buffer = buffer,
    nested = true,
    callback = function(event)
      if event.match == name then
        vim.notify('E32: No file name', vim.log.levels.ERROR)
        return
      end
      vim.api.nvim_del_autocmd(event.id)
      rename(event.match)
      vim.cmd('write!')
    end,
  })
end

return M
