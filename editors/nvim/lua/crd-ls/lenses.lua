-- Keeps code lenses on screen. Neovim 0.12 does that once asked; 0.11 must be told each time.
local M = {}

---@param buffer integer
function M.show(buffer)
  if vim.g.crd_ls_code_lenses == false then
    return
  end
  if vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
  else
    ---@diagnostic disable-next-line: deprecated
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
end

---@param client vim.lsp.Client
function M.refresh(client)
  if not vim.lsp.codelens.enable then
    for buffer in pairs(client.attached_buffers) do
      M.show(buffer)
    end
  end
end

return M
