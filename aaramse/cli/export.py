"""`export`: write a firm's evidence pack."""

import json

import click

from aaramse.cli.options import json_option, progress
from aaramse.cli.output import whole_file
from aaramse.cli.service import with_database


@click.command("export")
@click.argument("slug", metavar="FIRM")
@click.option("-o", "--output", required=True, metavar="PACK.zip", help="The file, or - for standard output.")
@click.option("--without-text", is_flag=True, help="Leave out customers' text. The pack still verifies.")
@click.option("--purpose", default="Exported from the command line", help="Why, for the log.")
@json_option
@with_database
def export_pack(slug: str, output: str, without_text: bool, purpose: str, as_json: bool) -> None:
    """Write the evidence pack, which `aaramse verify` checks offline. The export is logged."""
    from ledger import signer_seat
    from ledger.access.authorise import OPERATOR
    from ledger.access.firms import find_firm
    from ledger.export import export

    if as_json and output == "-":
        raise click.UsageError("--json needs standard output, so give -o a file.")
    firm = find_firm(slug)
    with whole_file(output) as file:
        pack = export(firm, OPERATOR, with_text=not without_text, purpose=purpose, sign=signer_seat.sign)
        file.writelines(pack.stream())
    progress(f"Wrote {pack.checkpoint.size:,} entries to {output}, with customers' text {pack.text}.")
    if as_json:
        click.echo(json.dumps({"path": output, "size": pack.checkpoint.size, "text": pack.text}))
