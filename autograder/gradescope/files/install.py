"""Install packages.txt into a new environment. setup.sh runs this on the image's Python 3.10."""

import asyncio
import sys
from pathlib import Path

import rattler


async def install(prefix: Path, cache: Path) -> None:
    lines = Path(__file__).with_name("packages.txt").read_text(encoding="utf-8").splitlines()
    records = await rattler.solve(
        ["conda-forge"],
        [line for line in lines if line.strip() and not line.startswith("#")],
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    print(*sorted(record.file_name for record in records), sep="\n", flush=True)
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(*map(Path, sys.argv[1:])))
