import click

from gate import __version__
from gate.cli.apply import authorize_command, confirm_command, verify_command
from gate.cli.check import check_command, decide_command
from gate.cli.fix import fix_command
from gate.cli.ledger import ledger_commands
from gate.cli.log import log_command
from gate.cli.policy import accept_command, init_command, policy_commands
from gate.cli.report import report_command
from gate.cli.scan import scan_command
from gate.cli.stacks import plan_command, stacks_command
from gate.cli.status import status_command


@click.group(commands=[check_command, decide_command, status_command, init_command, accept_command, policy_commands])
@click.version_option(__version__, prog_name="gate")
def main() -> None:
    """Drift Gate: is it safe to apply this plan, and who has to say so?"""


main.add_command(ledger_commands)
main.add_command(fix_command)
main.add_command(stacks_command)
main.add_command(plan_command)
main.add_command(verify_command)
main.add_command(confirm_command)
main.add_command(authorize_command)
main.add_command(log_command)
main.add_command(report_command)
main.add_command(scan_command)
