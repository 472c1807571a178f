"""`suzu install`, `uninstall`, `doctor` and `serve`."""

import sys
from pathlib import Path

import click

from suzu_engine.cli.common import Options, json_option, open_engine, show, show_json
from suzu_engine.errors import SuzuError

_SHIPPED_PROFILES = ("web", "headless", "sdk", "sdk-minimal", "acp")


def _chosen_profile(options: Options, installed_only: bool = False) -> Path:
    from suzu_engine.store.locations import dsh_home, locate, profile_named, profiles
    from suzu_engine.store.patch import has_shim

    home = dsh_home()
    found = profiles(home)
    if options.profile is not None:
        profile = profile_named(home, options.profile)
        # DSH makes its own profiles on first use, so those may be named before they exist.
        if not profile.is_dir() and options.profile not in _SHIPPED_PROFILES:
            known = ", ".join(path.name for path in found) or "none"
            raise SuzuError(f"DSH has no profile {options.profile!r} in {home}. It has: {known}.")
        return profile
    if options.data and (owner := locate(options.data).profile):
        return owner
    if installed_only:
        found = list(filter(has_shim, found)) or found[:1]
    names = [path.name for path in found]
    if not names:
        raise SuzuError(f"There is no DSH profile in {home}. Start DSH once, set DSH_HOME, or give --profile NAME.")
    if len(names) == 1:
        return found[0]
    if not sys.stdin.isatty():
        raise SuzuError(f"DSH has several profiles: {', '.join(names)}. Choose one with `suzu --profile NAME`.")
    return found[names.index(click.prompt("Which DSH profile?", type=click.Choice(names), err=True))]


@click.command("install")
@click.option("--yes", "-y", is_flag=True, help="Download the encoder without asking.")
@click.option("--no-encoder", is_flag=True, help="Do not offer to download the encoder.")
@click.pass_obj
def install_command(options: Options, yes: bool, no_encoder: bool) -> None:
    """Add the shim to a DSH profile, or bring it up to date. With --data, the profile keeps its memory there."""
    from suzu_engine.cli.encoder import offer_download
    from suzu_engine.engine import Engine
    from suzu_engine.host.install import install
    from suzu_engine.store.locations import data_of

    profile = _chosen_profile(options)
    changed = install(profile, options.data and options.data.expanduser().resolve())
    with Engine(data_of(profile), dsh_home=profile.parents[1]) as engine:
        engine.capture.adopt_row(profile)
        show(f"Suzu is {'now' if changed else 'already'} in profile {profile.name}. Data: {engine.store.folder.root}")
        show("Restart DSH, then type /suzu-memory-on in a chat, or run `suzu enable ID`.")
        if not no_encoder:
            offer_download(engine, yes)


@click.command("uninstall")
@click.pass_obj
def uninstall_command(options: Options) -> None:
    """Remove the shim from a DSH profile. The data stays."""
    from suzu_engine.host.install import uninstall
    from suzu_engine.store.locations import data_of

    profile = _chosen_profile(options, installed_only=True)
    if uninstall(profile):
        show(f"Suzu is out of profile {profile.name}; restart DSH. The data stays in {data_of(profile)}")
    else:
        show(f"Suzu is not in profile {profile.name}.")


@click.command("doctor")
@json_option
@click.pass_obj
def doctor_command(options: Options, as_json: bool) -> None:
    """Check each link from DSH to the archive, and say how to mend what is wrong."""
    from suzu_engine.host.doctor import examine
    from suzu_engine.store.locations import locate

    checks = list(examine(open_engine(), locate(options.data, options.profile)))
    if as_json:
        show_json({"checks": [check._asdict() for check in checks]})
    else:
        show("\n".join(f"{check.level.replace('fail', 'FAIL'):<4}  {check.link:<8}  {check.text}" for check in checks))
    if failed := next((check for check in checks if check.level == "fail"), None):
        raise SuzuError(f"{failed.link}: {failed.text}")


@click.command("serve")
@click.pass_obj
def serve_command(options: Options) -> None:
    """Run the engine for the shim, on stdin and stdout. DSH starts this itself."""
    from suzu_engine.engine import Engine
    from suzu_engine.host.serve import serve
    from suzu_engine.store.locations import locate

    # Not `open_engine`, which would keep the first turn waiting until the inbox is drained.
    location = locate(options.data, options.profile)
    serve(Engine(location.data, dsh_home=location.dsh_home))
