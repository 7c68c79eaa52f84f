"""Find field data on disk, or fetch them. Either way the checksum must match."""

import os
import warnings
from pathlib import Path

_GITHUB = "https://raw.githubusercontent.com"
# RMBL's publisher requires a login, so its files come from two pinned copies.
_RMBL = [
    f"{_GITHUB}/gottacatchenall/ms_bumblebees/a43879186a37c7b493e2bb3881e270144ce18f7e/src/rawdata",
    f"{_GITHUB}/jaygut/rewirescope-dynamic-dependency/5055cd949fc1b05132e1a29c86ab0f8e4daf4c66"
    "/data/raw/rmbl_caradonna",
]
_CHEDDAR = [f"{_GITHUB}/quicklizard99/cheddar/c2fea5ff5b22e95d46d5c63baffe4b2301b80ad2/data"]
_ECONULLNETR = [f"{_GITHUB}/cran/econullnetr/d0073240fb271179225ef0bf9f3feec93a2edda0/data"]

RMBL = "caradonna_rmbl_interaction_networks_data_EDI.csv"
SHA256 = {
    RMBL: "8c808c0288b0a9c16f1f1f8caa774ae45f13924beeab60bcaa93a72bef0bc426",
    "pHWebs.RData": "cd1ed36a190c3477c57a1b82375b78d2d73f9c549bac49d6e62aaf6fe674164c",
    "TL84.RData": "13060f81f91e0710170fe29e552520c05584cf78d92001d26b63d778c465f062",
    "TL86.RData": "aa1f3a34f62694ad271ae93699f9726869a91e8d5308823c7eb5d5d6ef056bc0",
    "Broadstone.rda": "a367db84132e8ff8ef9ae3b8f8a57925ac28d834782abacf5ad8a78433ad3252",
    "Broadstone.nodes.rda": "17b6d2ea3aa5a11e2730b25d7eef33c4c9fa6ef12ebb7f5886ae3e435bc95341",
    "Broadstone.prey.rda": "4c73308c90e693c556b91756016f911e8405be98e824f37a4f4bd235f4209758",
    "Broadstone.fl.rda": "93c25cbf44bbd0fb00f7102f59d3bb2e2448b9956c52d969e25109de3676d9b8",
}
FOLDERS = {".csv": _RMBL, ".RData": _CHEDDAR, ".rda": _ECONULLNETR}  # in the order to try them


class FieldDataError(OSError):
    """A field data file is neither on disk nor to be had from any of its addresses.

    Examples
    --------
    >>> issubclass(fw.datasets.FieldDataError, OSError)
    True
    """


def fetch(name: str) -> Path:
    """Return the path of a file, looking first in the folder that ``FWTUT_DATA`` names."""
    with warnings.catch_warnings(action="ignore"):  # in notebooks, pooch asks for widgets
        import pooch

    pooch.get_logger().setLevel("WARNING")  # or each download is announced on stderr
    folders, checksum = FOLDERS[Path(name).suffix], SHA256[name]
    urls = [f"{folder}/{name}" for folder in folders]
    local = os.environ.get("FWTUT_DATA")
    if local and (path := Path(local).expanduser() / name).is_file():
        if pooch.file_hash(str(path)) != checksum:
            raise FieldDataError(
                f"{path} differs from the published file. Get it again from {urls[0]}"
            )
        return path
    failures = []
    for url in urls:
        try:
            return Path(pooch.retrieve(url, checksum, fname=name, path=pooch.os_cache("fwtut")))
        except ValueError:
            failures.append(f"{url}: the checksum is wrong")
        except OSError as error:
            failures.append(f"{url}: {error}")
    raise FieldDataError(
        f"Could not download {name}. Save it in some folder, and set the environment variable "
        "FWTUT_DATA to that folder. Tried:\n" + "\n".join(failures)
    )
