"""The `gate` command, which loads only the subcommand that is run."""

from importlib import import_module

import click

from gate import __version__

# Each command's module in gate.cli, and its name there.
COMMANDS = {
    "accept": "policy.accept_command",
    "audit": "audit.audit_command",
    "authorize": "apply.authorize_command",
    "check": "check.check_command",
    "confirm": "apply.confirm_command",
    "decide": "check.decide_command",
    "doctor": "doctor.doctor_command",
    "fix": "fix.fix_command",
    "init": "policy.init_command",
    "ledger": "ledger.ledger_commands",
    "log": "log.log_command",
    "plan": "stacks.plan_command",
    "policy": "policy.policy_commands",
    "report": "report.report_command",
    "scan": "scan.scan_command",
    "stacks": "stacks.stacks_command",
    "status": "status.status_command",
    "verify": "apply.verify_command",
}


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        # For a mistyped name, click suggests one of the loaded commands.
        for wanted in [name] if name in COMMANDS else COMMANDS:
            module, _, attribute = COMMANDS[wanted].partition(".")
            self.add_command(getattr(import_module(f"gate.cli.{module}"), attribute))
        return self.commands.get(name)


@click.group(cls=_Commands)
@click.version_option(__version__, prog_name="gate")
def main() -> None:
    """Drift Gate: is it safe to apply this plan, and who has to say so?"""
