-- Types manifests key by key in a real Neovim, with its default settings:
--
--   CRD_LS_BIN=./crd-ls nvim --clean -l editors/nvim/test/typing.lua
local here = vim.fs.dirname(vim.fs.abspath(debug.getinfo(1, 'S').source:sub(2)))
local bench = dofile(here .. '/bench.lua') ---@type crd-ls.test.Bench
local step, text = bench.step, bench.text

bench.copy('kro/webservice-rgd.yaml', 'graph.yaml')
local nvim = bench.start()

---@param file string
local function open(file)
  nvim:type(':edit ' .. file .. '<CR>')
  nvim:expect(bench.client .. [[~= nil and vim.fn.expand('%')]], vim.pesc(file))
  nvim:type('i')
end

---@param content string
local function expect_text(content)
  nvim:expect(text, '^' .. vim.pesc(content) .. '$')
end

---@param file string
local function ends_as_meant(file)
  local meant = vim.fn.readfile(here .. '/../../testdata/' .. file)
  expect_text(table.concat(meant, '\n'))
  nvim:type('<Esc>:write<CR>')
  nvim:expect('vim.bo.modified', 'false')
  assert(vim.deep_equal(vim.fn.readfile(bench.workspace .. '/' .. file), meant))
  local check = vim.system({ bench.binary, 'check', '--fail-on', 'warning', file }, { cwd = bench.workspace }):wait()
  assert(check.code == 0 and check.stdout:find('checked 1 of 1 document'), check.stdout .. check.stderr)
end

step('types a Deployment by hand', function()
  open('deployment.yaml')
  nvim:press('apiVersion: apps/v1<CR>kind: Deployment<CR>metadata:<CR>name: app<CR><BS>spec:<CR>')
  nvim:press('selector:<CR>matchLabels:<CR>app: app<CR><BS><BS>template:<CR>metadata:<CR>labels:<CR>app: app<CR>')
  nvim:press('<BS><BS>spec:<CR>containers:<CR>- name: app<CR>image: nginx<CR>ports:<CR>- containerPort: 8080<CR>')
  nvim:complete('prot', 'protocol')
  nvim:pick('UDP')
  nvim:press('<CR><BS><BS>imagePullPolicy: Always<CR>')
  nvim:complete('secu', 'securityContext')
  nvim:pick('runAsNonRoot')
  nvim:pick('true')
  nvim:press('<CR><BS>volumeMounts:<CR>- name: data<CR>mountPath: /data<CR>')
  nvim:press('<BS><BS><BS><BS>volumes:<CR>- name: data<CR>emptyDir: {}')
  ends_as_meant('deployment.yaml')
end)

step('types a derived kind from its skeleton', function()
  open('webservice.yaml')
  nvim:complete('Web', 'WebService')
  nvim:press('web<Tab>web<CR>')
  nvim:complete('por', 'port')
  nvim:expect(bench.menu, '^8080$')
  nvim:press('80<CR>')
  nvim:complete('rou', 'routes')
  nvim:press('www<Tab>www.example.com<CR>path: /shop')
  ends_as_meant('webservice.yaml')
end)

step('accepts offers inside a skeleton, which goes on', function()
  open('cronjob.yaml')
  nvim:complete('Cron', 'CronJob')
  nvim:press('backup<Tab>0 3 * * *<Tab>')
  nvim:complete('On', 'OnFailure')
  nvim:press('<CR>')
  nvim:complete('nodeS', 'nodeSelector')
  nvim:press('disk: ssd<CR><BS>')
  nvim:complete('priorityC', 'priorityClassName')
  nvim:press('low<Tab>restic')
  ends_as_meant('cronjob.yaml')
end)

step('offers the exact match first', function()
  open('service.yaml')
  nvim:complete('Service', 'Service')
  nvim:expect(text, '^apiVersion: v1\nkind: Service\n')
  nvim:type('<Esc>:bwipeout!<CR>')
end)

step('indents a text, and takes only a separator outside it to the margin', function()
  open('text.yaml')
  nvim:press('kind: Pod<CR>args:<CR>- |<CR>usage:<CR>---<CR><BS>- name: |<CR>a<CR><BS>value: b<CR>---<CR>kind: Pod')
  expect_text('kind: Pod\nargs:\n  - |\n    usage:\n    ---\n  - name: |\n      a\n    value: b\n---\nkind: Pod')
  nvim:type('<Esc>:bwipeout!<CR>')
end)

step('leaves other YAML to Neovim', function()
  open('notes.yaml')
  nvim:press('- what: gardening<CR>- what: cooking')
  expect_text('- what: gardening\n- what: cooking')
  nvim:type('<Esc>:bwipeout!<CR>')
end)

step('keeps a free value where the menu opens by itself', function()
  nvim = bench.start([[
    vim.o.completeopt = 'menuone,noinsert'
    vim.api.nvim_create_autocmd('LspAttach', { callback = function(event)
      vim.lsp.completion.enable(true, event.data.client_id, event.buf, { autotrigger = true })
    end })]])
  open('eager.yaml')
  nvim:press('apiVersion: apps.example.com/v1alpha1<CR>kind: WebService<CR>spec:<CR>port: ')
  nvim:expect(bench.menu, '^8080$')
  nvim:press('80<CR>size')
  nvim:expect(text, '\n  port: 80\n  size$')
end)

step('checks a manifest that is piped in, and lets it be saved', function()
  nvim = bench.start(nil, '# ours\napiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  prots: []\n')
  nvim:expect('vim.diagnostic.get(0)', 'prots')
  nvim:type(':write piped.yaml<CR>')
  nvim:expect([[vim.fn.expand('%:t') .. ' ' .. tostring(vim.bo.modified)]], '^piped.yaml false$')
  nvim:type('Gccprot: 1<Esc>')
  nvim:expect('vim.diagnostic.get(0)', '"prot"')
end)

bench.stop()
