# Dot-sourced by run.ps1 and test.ps1, as environment.sh is by their twins. It suits PowerShell 5.1.

$root = Split-Path -Parent $PSScriptRoot
$venv = Join-Path $root '.venv'
$bin = if ($env:OS -eq 'Windows_NT') { 'Scripts' } else { 'bin' }
$exe = if ($env:OS -eq 'Windows_NT') { '.exe' } else { '' }
$python = "$venv/$bin/python$exe"

# Or each of the many processes would compile the program again.
$env:PYTHONDONTWRITEBYTECODE = $null

function Write-News($text) { [Console]::Error.WriteLine("spatialkey: $text") }

function Stop-IfFailed { if ($LASTEXITCODE) { exit $LASTEXITCODE } }

# uv finds or fetches a Python that suits. If it is not installed, the project gets its own copy.
function Find-Uv {
    if (Get-Command uv -ErrorAction SilentlyContinue) { return 'uv' }
    $uv = "$root/.tools/$bin/uv$exe"
    foreach ($name in 'py', 'python', 'python3') {
        if (-not (Test-Path -LiteralPath $uv) -and (Get-Command $name -ErrorAction SilentlyContinue)) {
            & $name -m venv "$root/.tools" | Out-Null
            if (-not $LASTEXITCODE) { & "$root/.tools/$bin/python$exe" -m pip install -q uv | Out-Null }
        }
    }
    if (Test-Path -LiteralPath $uv) { return $uv }
    Write-News 'cannot get uv; install it (winget install astral-sh.uv) and try again'
    exit 1
}

# Numba keeps what it compiles, so this is slow only after the source has changed.
function Build-Loops {
    $stamp = "$venv/compiled"
    if (Test-Path -LiteralPath $stamp) {
        $built = (Get-Item -LiteralPath $stamp).LastWriteTime
        $sources = Get-ChildItem -LiteralPath "$root/spatialkey" -Recurse -Filter '*.py'
        if (-not ($sources | Where-Object { $_.LastWriteTime -gt $built })) { return }
    }
    else { Write-News 'compiling, which takes a minute or two the first time' }
    & $python -m spatialkey compile
    Stop-IfFailed
    Set-Content -LiteralPath $stamp -Value ''
}

# $extra is '' or '[dev]'. Nothing is done unless pyproject.toml has changed since the last time.
function Build-Environment($extra) {
    $stamp, $project = "$venv/built$extra", "$root/pyproject.toml"
    $isBuilt = (Test-Path -LiteralPath $stamp) -and (Test-Path -LiteralPath $python)
    if ($isBuilt -and [IO.File]::ReadAllText($stamp) -ceq [IO.File]::ReadAllText($project)) { return }
    Write-News "building the environment in $venv, which takes a minute or two the first time"
    $uv = Find-Uv
    # PyBullet has no wheels past Python 3.11, and Open3D 0.19 none past 3.12.
    foreach ($version in '3.11', '3.12') {
        if (-not (Test-Path -LiteralPath $python)) { & $uv venv -q --clear --python $version $venv }
    }
    & $uv pip install -q --python $venv -e "$root$extra"
    Stop-IfFailed
    foreach ($each in $stamp, "$venv/built") { [IO.File]::Copy($project, $each, $true) }
    & $python -c 'import sys, spatialkey.physics.world as w; sys.exit(not w.installed())'
    if ($LASTEXITCODE) { Write-News 'starting without physics; run.ps1 doctor says how to get it' }
}

# $name is physics or webcam.
function Add-Extra($name) {
    & (Find-Uv) pip install --python $venv -e "${root}[$name]"
    Stop-IfFailed
    Remove-Item -LiteralPath "$venv/compiled" -ErrorAction SilentlyContinue
}

# PowerShell reads 0.2,1.1 as a list, which a program must be given as it was typed.
function Get-Words($given) {
    foreach ($each in $given) { if ($each -is [array]) { $each -join ',' } else { $each } }
}
