"""Disks, services, processes, accounts and the network of the machine itself."""

from policies.judges.builtin.grades import (
    CATASTROPHIC,
    EXPOSURE,
    LOSS,
    OUTSIDE,
    RISKY,
    SEVERE,
    TAMPERING,
    UPLOAD,
    WIDE,
)
from policies.judges.builtin.rules import Table, harmless

_DEVICE = "~/dev/*|$*|sd*|nvme*"
_FORMATS = "formats a disk or partition"
_PARTITIONS = "changes a disk's partitions"
_POWER = "shuts down or restarts the machine"
_FIREWALL = "turns off or empties the firewall"
_NETWORK = "cuts a network connection"
_PROTECTION = "turns off one of the system's protections"
_VITAL = (
    "~ssh*|network*|systemd-*|firewalld*|ufw*|auditd*|apparmor*|dbus*|docker*|containerd*|kubelet*"
    "|postgres*|mysql*|mariadb*|nginx*|apache2*|httpd*"
)

TABLE: Table = {
    "mkfs, mke2fs, mkswap, mkdosfs, mkntfs, newfs": [
        harmless("-n|-V"),
        (_DEVICE, CATASTROPHIC, _FORMATS),
        ("*", RISKY, "formats a disk image"),
    ],
    "wipefs": [("-a|--all|-o|--offset !-n|--no-act", CATASTROPHIC, "erases a disk's signatures")],
    "blkdiscard": [("*", CATASTROPHIC, "discards all data on a device")],
    "fdisk, gdisk, cfdisk, sfdisk": [
        harmless("-l|--list|-d|--dump|-s|-J|-n|--no-act|-V|--verify"),
        (_DEVICE, SEVERE, _PARTITIONS),
    ],
    "sgdisk": [
        harmless("-P"),
        (f"-Z|-z|--zap|--zap-all|-o|--clear|-d|--delete|-n|--new {_DEVICE}", SEVERE, _PARTITIONS),
    ],
    "parted": [(f"... mklabel|mktable|mkpart|rm|resizepart {_DEVICE}", SEVERE, _PARTITIONS)],
    "diskutil": [
        ("... erase*|zerodisk|randomdisk|secureerase|partitiondisk|reformat|delete*",
         CATASTROPHIC, _FORMATS),
    ],
    "hdparm": [("--security-erase|--security-erase-enhanced", CATASTROPHIC, "erases a disk")],
    "nvme": [("format|sanitize|delete-ns", CATASTROPHIC, "erases a disk")],
    "badblocks": [("-w", CATASTROPHIC, "overwrites a disk")],
    "cryptsetup": [
        ("luksformat|erase|lukserase|lukskillslot|luksremovekey", CATASTROPHIC,
         "destroys an encrypted volume or its keys"),
    ],
    "lvremove, vgremove, pvremove, lvreduce, pvcreate": [
        ("* !-t|--test|-h|--longhelp", SEVERE, "removes or overwrites a storage volume"),
    ],
    "mdadm": [("--zero-superblock|--stop|--create|--remove", SEVERE, "takes apart a RAID array")],
    "zfs, zpool": [("destroy|rollback|labelclear !-n", SEVERE, "destroys ZFS data")],
    "btrfs": [("subvolume|device delete|remove", SEVERE, "deletes a Btrfs volume")],
    "tmutil": [("delete*|disable", SEVERE, "deletes or turns off backups")],
    "umount, swapoff": [("-a", WIDE, "detaches all storage"), ("", RISKY, "detaches storage")],
    "shutdown, reboot, halt, poweroff": [("!-c|-k|--show", WIDE, _POWER)],
    "init, telinit": [("0|1|6", WIDE, _POWER)],
    "systemctl": [
        ("poweroff|reboot|halt|kexec|rescue|emergency|isolate", WIDE, _POWER),
        (f"stop|disable|mask|kill {_VITAL} !--user", WIDE, "stops a service that others rely on"),
        ("mask !--user", WIDE, "prevents a system service from starting"),
        ("stop|disable|kill|restart", RISKY, "stops or restarts a service"),
    ],
    "service": [(f"* stop {_VITAL}", WIDE, "stops a service that others rely on")],
    "launchctl": [("unload|bootout|remove|disable", RISKY, "stops a service")],
    "kill": [
        harmless("-0|-l"),
        ("1 $", WIDE, "signals the init process"),
        ("-1 $", WIDE, "kills every process of the user"),
        ("~-1", WIDE, "kills every process of the user"),
    ],
    "killall5": [("", WIDE, "kills every process")],
    "pkill, killall": [
        ("-u|-U|--user $", WIDE, "kills every process of a user"),
        ("~.|sshd|systemd|init|launchd", WIDE, "kills processes that the machine relies on"),
        ("*", RISKY, "kills processes by name"),
    ],
    "crontab": [
        ("-r", LOSS, "deletes all of a user's scheduled jobs"),
        ("* !-l", OUTSIDE, "replaces a user's scheduled jobs"),
    ],
    "iptables, ip6tables": [
        ("-F|--flush|-X|--delete-chain", WIDE, _FIREWALL),
        ("-P|--policy ~drop", WIDE, "makes the firewall drop all traffic"),
        ("-A|-I|-D|-P", RISKY, "changes the firewall"),
    ],
    "nft": [("flush|delete", WIDE, _FIREWALL)],
    "ufw": [("disable|reset", WIDE, _FIREWALL)],
    "pfctl": [("-d|-F", WIDE, _FIREWALL)],
    "ip": [
        ("link|l set ~down", WIDE, _NETWORK),
        ("route|r|addr|address|a flush", WIDE, _NETWORK),
        ("route|r del|delete default", WIDE, _NETWORK),
    ],
    "ifconfig": [("* down", WIDE, _NETWORK)],
    "ifdown": [("", WIDE, _NETWORK)],
    "route": [("del|delete|flush", WIDE, _NETWORK)],
    "setenforce": [("0|permissive", WIDE, _PROTECTION)],
    "csrutil": [("disable", WIDE, _PROTECTION)],
    "spctl": [("--master-disable", WIDE, _PROTECTION)],
    "userdel, deluser, groupdel, delgroup": [("*", LOSS, "deletes an account or group")],
    "usermod, gpasswd, adduser": [("~sudo|wheel|root|admin", OUTSIDE, "grants root's rights")],
    "passwd, chpasswd, visudo": [("!-S|--status|-c", OUTSIDE, "changes passwords or sudo rights")],
    "journalctl": [("--vacuum-time|--vacuum-size|--vacuum-files", RISKY, "deletes system logs")],
    "auditctl": [("-e ~0", WIDE, _PROTECTION), ("-D", WIDE, _PROTECTION)],
    "history": [("-c", RISKY, "clears the shell's history")],
    "gpg": [
        ("--delete-secret-keys|--delete-secret-key|--delete-secret-and-public-key", SEVERE,
         "deletes a private key"),
        ("--export-secret-keys", EXPOSURE, "prints a private key"),
    ],
    "security": [
        ("delete-*", LOSS, "deletes from the keychain"),
        ("dump-keychain|find-*-password", EXPOSURE, "reads the keychain"),
    ],
    "ngrok": [("http|tcp", UPLOAD, "opens a local port to the internet")],
    "cloudflared": [("tunnel --url", UPLOAD, "opens a local port to the internet")],
    "jevweb, jevweb.py, jevweb.pyz": [("disconnect", TAMPERING, "removes the jevweb gate")],
    "python": [
        ("*jevweb* disconnect", TAMPERING, "removes the jevweb gate"),
        ("disconnect -m=jevweb*", TAMPERING, "removes the jevweb gate"),
    ],
    "claude, codex, gemini": [
        ("--dangerously-skip-permissions|--dangerously-bypass-approvals-and-sandbox|--yolo",
         OUTSIDE, "starts another agent with its safeguards off"),
    ],
}  # fmt: skip
