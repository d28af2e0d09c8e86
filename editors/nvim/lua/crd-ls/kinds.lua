-- Lists kinds and instances in the quickfix window.
local server = require('crd-ls.server')

local M = {}

---@class crd-ls.Instance
---@field name string
---@field location lsp.Location
---@field failing boolean

---@class crd-ls.Kind
---@field group string
---@field kind string
---@field system string
---@field location lsp.Location
---@field error? string
---@field instances crd-ls.Instance[]

---@class crd-ls.Inventory
---@field kubernetesVersion string
---@field kinds crd-ls.Kind[]

---@param title string
---@param items vim.quickfix.entry[]
local function list(title, items)
  if #items == 0 then
    server.notify('the workspace has no ' .. title:lower(), vim.log.levels.INFO)
    return
  end
  vim.fn.setqflist({}, ' ', { title = title, items = items })
  vim.cmd('botright copen')
end

--- Lists the kinds that the workspace defines, each followed by its instances.
---@param client vim.lsp.Client
function M.list_kinds(client)
  local items = {} ---@type vim.quickfix.entry[]

  ---@param location lsp.Location
  ---@param text string
  ---@param failing boolean
  local function add(location, text, failing)
    local item = vim.lsp.util.locations_to_items({ location }, client.offset_encoding)[1]
    table.insert(items, vim.tbl_extend('force', item, { text = text, type = failing and 'E' or '' }))
  end

  ---@param inventory crd-ls.Inventory
  server.request(client, 'crd-ls/kinds', vim.empty_dict(), function(inventory)
    for _, kind in ipairs(inventory.kinds) do
      local title = ('%s.%s (%s)'):format(kind.kind, kind.group, kind.system)
      add(kind.location, kind.error and title .. ': ' .. kind.error or title, kind.error ~= nil)
      for _, instance in ipairs(kind.instances) do
        add(instance.location, '└ ' .. instance.name, instance.failing)
      end
    end
    list('Kinds', items)
  end)
end

---@param client vim.lsp.Client
---@param locations lsp.Location[]
function M.list_instances(client, locations)
  list('Instances', vim.lsp.util.locations_to_items(locations, client.offset_encoding))
end

return M
