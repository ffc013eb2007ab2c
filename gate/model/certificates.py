"""Finds a certificate that is not trusted behind the error of whichever library made the call."""

import ssl


def refused_certificate(fault: BaseException | None) -> ssl.SSLCertVerificationError | None:
    while fault is not None and not isinstance(fault, ssl.SSLCertVerificationError):
        fault = fault.__cause__ or fault.__context__
    return fault


def distrust(whose: str, refused: ssl.SSLCertVerificationError, variable: str) -> str:
    """Say that a server's certificate was refused, and in which variable to name its authority."""
    return (
        f"{whose}'s certificate is not trusted ({refused.verify_message}). If a private authority signed it, "
        f"set {variable} to a PEM file that holds that authority's certificate."
    )
