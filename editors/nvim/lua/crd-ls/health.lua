-- :checkhealth crd-ls
local M = {}

local health = vim.health
local timeout_ms = 10000

---@param program string
local function check_binary(program)
  if vim.fn.executable(program) == 0 then
    health.error(program .. ' was not found', {
      'Run `go install ./cmd/crd-ls` in the repository, and put the folder that it installs into on PATH.',
      "Or name the binary: vim.lsp.config('crd_ls', { cmd = { '/path/to/crd-ls', 'serve' } })",
    })
    return
  end
  local result = vim.system({ program, 'version' }, { text = true }):wait(timeout_ms)
  if result.code == 0 and vim.startswith(result.stdout, 'crd-ls ') then
    health.ok(('%s: %s'):format(vim.fn.exepath(program), vim.trim(result.stdout)))
  else
    health.error(('`%s version` did not answer as crd-ls does: %s'):format(program, result.stderr))
  end
end

---@param client vim.lsp.Client
local function check_client(client)
  local root = client.root_dir or 'files outside any workspace'
  ---@diagnostic disable-next-line: param-type-mismatch (Neovim's types list only the standard methods)
  local response = client:request_sync('crd-ls/kinds', vim.empty_dict(), timeout_ms)
  local inventory = response and response.result ---@type crd-ls.Inventory?
  if inventory then
    health.ok(('%s: Kubernetes %s, kinds defined: %d'):format(root, inventory.kubernetesVersion, #inventory.kinds))
  else
    health.warn(root .. ': the server does not answer', 'Run :CrdLs restart, or read ' .. vim.lsp.log.get_filename())
  end
end

function M.check()
  health.start('Set-up')
  if vim.fn.has('nvim-0.11') == 0 then
    health.error('Neovim 0.11 or later is needed')
    return
  end
  local command = vim.lsp.config.crd_ls.cmd
  if type(command) == 'table' then
    check_binary(command[1])
  end
  -- Early releases of 0.11 cannot say.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled('crd_ls') then
    health.warn('crd_ls is not enabled', "Add vim.lsp.enable('crd_ls') to init.lua.")
  end

  health.start('Servers')
  local clients = vim.lsp.get_clients({ name = 'crd_ls' })
  if #clients == 0 then
    health.info('None is running. One starts when a YAML file is opened.')
  end
  for _, client in ipairs(clients) do
    check_client(client)
  end
end

return M
