-- Tells manifests from other YAML. The server cannot be asked, since the answer is needed before the next key.
local M = {}

local manifest_like_names = { '.crd-ls.yaml', 'kustomization.yaml', 'kustomization.yml' }

--- Reports whether the current buffer is a manifest.
---@return boolean
function M.is_current()
  return vim.list_contains(manifest_like_names, vim.fn.expand('%:t'))
    or vim.fn.search([[\C\v^(apiVersion|kind):]], 'cnw') > 0
end

return M
