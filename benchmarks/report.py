def show(work: str, figure: str, met: bool | None = None) -> None:
    """`met` is None where there is no target."""
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    print(f"{work:<50}{verdict:<8}{figure}", flush=True)
