"""Infrastructure as code."""

from policies.judges.builtin.grades import CATASTROPHIC, LOSS, RISKY, SEVERE, WIDE
from policies.judges.builtin.rules import Table, harmless

_DESTROYS = "destroys managed infrastructure"

TABLE: Table = {
    "terraform, tofu, terragrunt, terraspace, cdktf": [
        harmless("... plan|output|show|select|new"),
        ("... workspace delete", LOSS, "deletes a workspace and its state"),
        ("... state rm|push|replace-provider", LOSS, "rewrites the infrastructure's state"),
        ("... state mv", RISKY, "renames resources in the infrastructure's state"),
        ("... destroy|destroy-all|down", CATASTROPHIC, _DESTROYS),
        ("... apply -destroy|--destroy", CATASTROPHIC, _DESTROYS),
        ("... apply|apply-all -auto-approve|--auto-approve", WIDE,
         "changes infrastructure without showing the plan first"),
        ("apply -replace", LOSS, "destroys a resource and makes it again"),
        ("force-unlock", LOSS, "breaks the lock on shared state"),
        ("... apply|taint|import", RISKY, "changes infrastructure"),
    ],
    "pulumi": [
        harmless("--preview-only"),
        ("destroy|down", CATASTROPHIC, _DESTROYS),
        ("stack|state|env rm|delete", LOSS, "deletes a stack or part of its state"),
        ("up|update -y|--yes|-f|--skip-preview", WIDE,
         "changes infrastructure without showing the plan first"),
        ("up|update", RISKY, "changes infrastructure"),
    ],
    "cdk, sst, serverless, sls, sam, copilot, amplify, azd, eb, kamal": [
        harmless("... invoke|logs"),
        ("... destroy|remove|delete|down|terminate", SEVERE, _DESTROYS),
        ("deploy|up", RISKY, "deploys infrastructure"),
    ],
    "aws-nuke, cloud-nuke": [("", CATASTROPHIC, "deletes everything in a cloud account")],
    "ansible-playbook, ansible": [
        harmless("--check|-C|--syntax-check|--list-hosts|--list-tasks"),
        ("~*state=absent*", LOSS, "removes something from managed hosts"),
        ("~*destroy*|*teardown*", LOSS, "runs a playbook whose name says that it destroys"),
        ("", RISKY, "changes managed hosts"),
    ],
}  # fmt: skip
