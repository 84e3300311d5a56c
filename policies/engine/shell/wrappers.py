"""Programs that run the command in their arguments."""

from typing import NamedTuple

from policies.engine.shell.option_tables import SSH_OPTIONS


class Wrapper(NamedTuple):
    # Options that take a value.
    valued: str = ""
    # Operands before the command, such as a duration, a host or a container.
    skips: int = 0
    # Options whose value is shell text, and options whose value is the directory to run in.
    code: str = ""
    directory: str = ""
    # Options with which nothing is run.
    inert: str = ""
    # The command's words are joined and given to a shell.
    joins: bool = False
    remote: bool = False
    same_shell: bool = False


_CONTAINER = (
    "-e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish --name --network "
    "--net --entrypoint --platform -l --label -m --memory --cpus --gpus --add-host --cap-add "
    "--device -h --hostname --restart --pull --shm-size --security-opt --tmpfs --index --pid"
)
_POD = "-n --namespace -c --container --context --kubeconfig --image --env --restart"
_PYTHON_RUN = "--with --python -p --group --extra --package --project --env-file --from --spec"

# A key's later words are subcommands.
_TABLE = {
    "sudo, doas, pkexec, run0": Wrapper(
        "-u --user -g --group -h --host -p --prompt -C -R -r -t -T -U",
        directory="-D --chdir",
        inert="-l --list -e --edit",
    ),
    "env": Wrapper("-u --unset -P", code="-S --split-string", directory="-C --chdir"),
    "su, runuser": Wrapper("-s --shell -g -G -u", skips=1, code="-c --command"),
    "command": Wrapper(inert="-v -V", same_shell=True),
    "builtin, time, noglob, nocorrect": Wrapper("-f -o --format --output", same_shell=True),
    # Reserved words arrive as commands after `time`, and in text that did not parse.
    "!, {, if, then, elif, else, while, until, do, coproc": Wrapper(same_shell=True),
    "exec": Wrapper("-a"),
    "nohup, setsid, busybox, toybox, unbuffer, chronic, fakeroot, proxychains, proxychains4, "
    "torsocks, caffeinate, winpty, cross-env, firejail, unshare, valgrind, rtk, call, "
    "microk8s, k3s, k0s, gsudo": Wrapper(),
    "lvm": Wrapper(inert="-t --test"),
    "nice, ionice": Wrapper("-n --adjustment -c --class"),
    "stdbuf": Wrapper("-i -o -e"),
    "timeout, gtimeout": Wrapper("-s --signal -k --kill-after", skips=1),
    "taskset, chrt, chroot, gosu, su-exec, faketime, direnv exec": Wrapper(skips=1),
    "flock": Wrapper("-w --timeout -E", skips=1, code="-c --command"),
    "script": Wrapper(skips=1, code="-c --command"),
    "strace, ltrace": Wrapper("-e -o -p -s -u"),
    "sshpass": Wrapper("-p -f -d -P"),
    "xvfb-run": Wrapper("-s -n -e -f --server-args"),
    "nsenter": Wrapper("-t --target"),
    "systemd-run": Wrapper("-u --unit -p --property -E --setenv"),
    "screen": Wrapper("-S -dmS -t -c", inert="-r -x -ls -X"),
    "tmux new, tmux new-session, tmux new-window, tmux split-window": Wrapper(
        "-s -n -t -x -y -e", directory="-c", joins=True
    ),
    "watch": Wrapper("-n --interval", joins=True),
    "eval": Wrapper(joins=True, same_shell=True),
    "iex, invoke-expression": Wrapper(joins=True, same_shell=True),
    "nix-shell": Wrapper("-p -I", skips=99, code="--run --command"),
    "npx, bunx, pnpx, npm exec, pnpm exec, pnpm dlx, yarn dlx, yarn exec, bun x": Wrapper(
        "-p --package", code="-c --call"
    ),
    "uv run, uvx, uv tool run, pipx run, poetry run, pipenv run, pdm run, hatch run, rye run, "
    "pixi run": Wrapper(_PYTHON_RUN, directory="--directory"),
    "conda run, mamba run, micromamba run": Wrapper("-n --name -p --prefix", directory="--cwd"),
    "bundle exec, rbenv exec, pyenv exec, asdf exec, composer exec": Wrapper(),
    "dotenv, dotenvx run, doppler run, op run, infisical run, railway run": Wrapper(
        "-e -f -p -c --env-file --project --config --env"
    ),
    "aws-vault exec, mise exec": Wrapper(skips=1),
    "git submodule foreach": Wrapper(joins=True),
    "git bisect run, minikube kubectl": Wrapper(),
    "repo forall": Wrapper(skips=99, code="-c --command"),
    "git rebase": Wrapper("--onto", skips=99, code="-x --exec"),
    "wsl": Wrapper("-d --distribution -u --user", directory="--cd"),
    "ssh, autossh, mosh": Wrapper(SSH_OPTIONS, skips=1, joins=True, remote=True),
    "vagrant ssh, fly ssh console, flyctl ssh console, gcloud compute ssh": Wrapper(
        "-a --app --zone --project", skips=1, code="-c -C --command", remote=True
    ),
    "pssh, parallel-ssh, pdsh, clush": Wrapper("-h -H -l -p -t -w -g", joins=True, remote=True),
    "ansible": Wrapper("-m -i -u -e -l", skips=99, code="-a --args", remote=True),
    "az vm run-command invoke": Wrapper(skips=99, code="--scripts", remote=True),
    "aws ecs execute-command": Wrapper(skips=99, code="--command", remote=True),
    "adb shell": Wrapper(joins=True, remote=True),
    "heroku run": Wrapper("-a --app -r --remote", joins=True, remote=True),
    "kubectl exec, kubectl run, kubectl debug, oc exec, oc rsh": Wrapper(
        _POD, skips=1, remote=True
    ),
    "lxc exec, incus exec, multipass exec": Wrapper(skips=1, remote=True),
    **{
        f"{engine} {verb}": Wrapper(_CONTAINER, skips=1, directory="-w --workdir", remote=True)
        for engine in (
            "docker", "docker container", "docker compose", "docker-compose", "podman",
            "podman compose", "podman-compose", "nerdctl",
        )
        for verb in ("exec", "run")
    },
}  # fmt: skip

WRAPPERS = {name: wrapper for names, wrapper in _TABLE.items() for name in names.split(", ")}
# Every name that is a wrapper's, or the start of one.
WRAPPER_PREFIXES = {
    " ".join(name.split()[:length]) for name in WRAPPERS for length in range(1, name.count(" ") + 2)
}
PROJECT_TOOLS = {
    "prisma", "drizzle-kit", "supabase", "wrangler", "vercel", "netlify", "firebase", "cdk", "sst",
    "serverless", "rimraf", "lerna", "alembic", "flask", "twine", "pip", "jevweb", "awscli",
    "celery", "typeorm", "knex", "sequelize", "sequelize-cli",
}  # fmt: skip
SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "fish", "csh", "tcsh", "$shell"}
