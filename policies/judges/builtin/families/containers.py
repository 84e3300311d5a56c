"""Containers, virtual machines, Kubernetes and Helm."""

from policies.judges.builtin.grades import (
    CATASTROPHIC,
    EXPOSURE,
    LOSS,
    MINOR,
    RISKY,
    SEVERE,
    WIDE,
)
from policies.judges.builtin.rules import Rule, Table, harmless

_COMPOSE: list[Rule] = [
    ("... down|rm -v|--volumes", LOSS, "deletes a stack's volumes and the data in them"),
    ("... down|rm", MINOR, "removes a stack's containers"),
]

TABLE: Table = {
    "docker, podman, nerdctl": [
        ("run|create -v=/:*|--volume=/:*", WIDE, "gives a container the host's whole file system"),
        ("run|create|exec --privileged", RISKY, "runs a container with the host's privileges"),
        harmless("run|exec|build|logs"),
        harmless("compose run|exec|logs"),
        ("system reset", SEVERE, "deletes all containers, images and volumes"),
        ("system prune", LOSS, "deletes all stopped containers and unused images or volumes"),
        ("volume rm|remove|prune", LOSS, "deletes volumes and the data in them"),
        ("image prune -a|--all", LOSS, "deletes all unused images"),
        ("* prune", RISKY, "deletes unused containers, images or caches"),
        ("... rm|rmi|kill|stop ~$__output__", LOSS, "removes or stops containers in bulk"),
        ("... rm|rmi -a|--all", LOSS, "removes all containers or images"),
        ("stack|service|secret|node|machine rm|remove", LOSS, "removes a deployed resource"),
        ("swarm leave -f|--force", LOSS, "forces a node out of its swarm"),
        *_COMPOSE[:1],
        ("... rm|rmi -f|--force", RISKY, "forcibly removes a container or image"),
        ("... rm|rmi|kill|down", MINOR, "removes a container or image"),
        ("... push", RISKY, "publishes an image"),
    ],
    "docker-compose, podman-compose": [harmless("run|exec|logs"), *_COMPOSE],
    "kubectl, oc": [
        ("delete ns|namespace*|project*|ns/*", CATASTROPHIC, "deletes a Kubernetes namespace"),
        ("delete --all|-A|--all-namespaces", SEVERE, "deletes Kubernetes resources in bulk"),
        ("delete pv*|persistentvolume*|crd*|customresource*|node*", SEVERE,
         "deletes Kubernetes storage, nodes or resource definitions"),
        ("delete", LOSS, "deletes Kubernetes resources"),
        ("... drain", WIDE, "evicts every pod from a node"),
        ("scale --replicas=0", WIDE, "scales a workload to zero"),
        ("replace|apply --force|--prune", LOSS, "deletes Kubernetes resources while applying"),
        ("get secret* -o|--output", EXPOSURE, "prints Kubernetes secrets"),
        ("apply|replace|patch|scale|cordon|taint|set", RISKY, "changes a cluster"),
        ("rollout undo|restart", RISKY, "restarts or rolls back a workload"),
    ],
    "helm": [
        ("uninstall|delete|del|un", LOSS, "uninstalls a Helm release"),
        ("upgrade --force", LOSS, "replaces a Helm release's resources"),
        ("install|upgrade|rollback", RISKY, "changes a Helm release"),
    ],
    "helmfile": [("... destroy|delete", SEVERE, "uninstalls Helm releases")],
    "kubeadm, talosctl": [("reset", SEVERE, "resets a cluster node")],
    "flux, istioctl, linkerd": [("uninstall|delete", LOSS, "removes resources from a cluster")],
    "kind, k3d, minikube, colima": [("... delete", RISKY, "deletes a local cluster")],
    "vagrant": [("destroy", LOSS, "destroys a virtual machine")],
    "virsh": [("destroy|undefine|vol-delete|vol-wipe|pool-delete", LOSS, "destroys a VM or disk")],
    "vboxmanage": [("unregistervm --delete", LOSS, "deletes a virtual machine")],
    "wsl": [("--unregister", SEVERE, "deletes a WSL distribution")],
}  # fmt: skip
