# Sets everything up, then opens the dancer. Any arguments go to spatialkey instead,
# but for `--add physics` and `--add webcam`, which install an extra.
. "$PSScriptRoot/tools/environment.ps1"

$words = @(Get-Words $args)
Build-Environment ''
if ($words.Count -eq 2 -and $words[0] -eq '--add') {
    Add-Extra $words[1]
    exit
}
Build-Loops
& $python -m spatialkey @words
exit $LASTEXITCODE
