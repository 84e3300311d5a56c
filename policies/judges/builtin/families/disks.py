"""Disks, partitions, volumes and what the machine boots from."""

from policies.judges.builtin.grades import CATASTROPHIC, RISKY, SEVERE, WIDE
from policies.judges.builtin.rules import Table, harmless

_DEVICE = "~/dev/*|$*|sd*|nvme*"
_FORMATS = "formats a disk or partition"
_PARTITIONS = "changes a disk's partitions"
_BOOT = "changes how the machine boots"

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
    "mdadm": [("--zero-superblock|-S|--stop|--create|--remove", SEVERE, "undoes a RAID array")],
    "zfs, zpool": [("destroy|rollback|labelclear|remove|detach !-n", SEVERE, "destroys ZFS data")],
    "btrfs": [("sub*|dev* del*|remove", SEVERE, "deletes a Btrfs volume")],
    "umount, swapoff": [
        ("-a|-f|--force", WIDE, "detaches storage that may be in use"),
        ("", RISKY, "detaches storage"),
    ],
    "lvresize": [("-L=-*|-l=-*|--size=-*", SEVERE, "shrinks a storage volume")],
    "lvconvert": [("--merge", SEVERE, "rolls a volume back to a snapshot")],
    "vgchange, lvchange": [("-an|--activate=n", WIDE, "takes storage volumes offline")],
    "vgreduce": [("* !-t|--test", SEVERE, "takes a disk out of a volume group")],
    "dmsetup": [("remove*|wipe_table|clear", SEVERE, "removes mapped devices")],
    "losetup": [("-D|--detach-all", WIDE, "detaches every loop device")],
    "mount": [("-o=*remount* ~/", WIDE, "remounts the root file system")],
    "tune2fs, debugfs": [(f"-O|-U|-w {_DEVICE}", SEVERE, "alters a file system's structure")],
    "xfs_repair": [("-L", SEVERE, "discards a file system's journal")],
    "grub-install, grub2-install": [("", WIDE, _BOOT)],
    "efibootmgr": [("-B|--delete-bootnum", SEVERE, _BOOT)],
    "asr": [("restore --erase", CATASTROPHIC, "erases a disk")],
    "nvram": [("-c|-d", SEVERE, _BOOT)],
    "flashrom": [("-w|-E|--write|--erase", CATASTROPHIC, "overwrites the machine's firmware")],
}  # fmt: skip
