# Sets everything up, then runs the tests. Any arguments go to pytest.
. "$PSScriptRoot/tools/environment.ps1"

$words = @(Get-Words $args)
Build-Environment '[dev]'
Build-Loops
Push-Location -LiteralPath $root
try { & $python -m pytest -q -rsfE -n 2 --dist worksteal @words }
finally { Pop-Location }
exit $LASTEXITCODE
