-- Types like a user and writes what Neovim showed to seen.json. A coroutine, so that insert mode really runs.

local function wait_for(what, condition)
  local session = coroutine.running()
  for _ = 1, 600 do
    local result = condition()
    if result then
      return result
    end
    vim.defer_fn(function() coroutine.resume(session) end, 100)
    coroutine.yield()
  end
  error("gave up waiting for " .. what)
end

local function lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

local function session()
  local seen = {}
  wait_for("the server", function() return vim.lsp.get_clients({ bufnr = 0 })[1] end)

  vim.api.nvim_input("iThe speed shall never exceed 130.")
  wait_for("ghost text", function()
    local marks = vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })
    return vim.inspect(marks):find("speed <= 130", 1, true)
  end)
  vim.api.nvim_input("<Tab>")
  seen.accepted = wait_for("Tab", function() return #lines() > 1 and lines() end)

  vim.api.nvim_input("<Esc>2G0faK")
  local popup = wait_for("the hover", function() return vim.b.lsp_floating_preview end)
  seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(popup), 0, -1, true), " ")

  -- The accent and the emoji take several bytes each, which is what Neovim counts.
  vim.api.nvim_buf_set_lines(0, -1, -1, true, { "", "R-2: Broken.", "  stl: always(`é🚗` > 1 $)" })
  local fault = wait_for("a diagnostic", function()
    return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })[1]
  end)
  seen.underlined = lines()[fault.lnum + 1]:sub(fault.col + 1, fault.end_col)
  vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
end

coroutine.wrap(function()
  local ok, failure = pcall(session)
  io.stderr:write(failure or "")
  vim.cmd(ok and "qall!" or "cquit")
end)()
