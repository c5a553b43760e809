# fish completion for sec
function __sec_candidates
    set -l before (commandline -opc)
    set -l current (commandline -ct)
    set -e before[1]
    set -l candidates (sec completion --words -- $before "$current" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\n' $candidates
    else
        __fish_complete_path "$current"
    end
end
complete -c sec -f -a '(__sec_candidates)'
