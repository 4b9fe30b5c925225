//! Programs that run any command: with a time limit, as another user, again and again.

use super::prelude::*;

pub const TOOLS: &[Tool] = &[
    tool(&["timeout", "gtimeout"]).wraps(&[wrapper(TimeLimit)
        .valued("-k -s --kill-after --signal")
        .after(1)]),
    tool(&[
        "time",
        "nohup",
        "command",
        "builtin",
        "caffeinate",
        "unbuffer",
        "winpty",
        "chronic",
        "call",
        "rtk",
        "gtime",
    ])
    .wraps(&[wrapper(Transparent).valued("-f -o")]),
    tool(&["nice", "ionice", "stdbuf"]).wraps(&[wrapper(Transparent).valued("-n -c -o -e -i")]),
    tool(&["taskset", "flock"]).wraps(&[wrapper(Transparent).valued("-w").after(1)]),
    tool(&["sudo", "doas"]).wraps(&[wrapper(Transparent).valued("-u -g --user")]),
    tool(&["env", "cross-env"]).wraps(&[wrapper(Launches)
        .valued("-u -C --unset --chdir")
        .directory("-C --chdir")]),
    tool(&[
        "xvfb-run", "dotenv", "env-cmd", "valgrind", "xcrun", "arch", "corepack", "fvm", "ccache",
    ])
    .wraps(&[wrapper(Launches).valued("-s -n -e -f --server-args --sdk -sdk")]),
    tool(&["sshpass"]).wraps(&[wrapper(Transparent).valued("-p -f -d -P")]),
    tool(&["strace", "ltrace", "prlimit"]).wraps(&[wrapper(Transparent).valued("-e -o -s")]),
    tool(&["devcontainer"]).wraps(&[wrapper(Elsewhere)
        .on(&["exec"])
        .valued("--workspace-folder --remote-env")]),
    tool(&["setsid"]).wraps(&[wrapper(Detaches)]),
    tool(&["xargs", "parallel"]).wraps(&[wrapper(Each).valued("-n -I -P -L -d -a -s -j")]),
    tool(&["watch", "watchexec", "nodemon", "entr", "hyperfine"])
        .wraps(&[wrapper(Swallows).valued("-n -e -w")]),
    tool(&["direnv"]).wraps(&[wrapper(Launches).on(&["exec"]).after(1)]),
    tool(&["wsl"]).wraps(&[wrapper(Launches)
        .valued("-d -u --distribution --user --cd")
        .directory("--cd")]),
];
