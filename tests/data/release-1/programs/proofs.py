"""The released names that need Coq."""

import attest

claim = attest.build("match2", N=2, M=5)
proof = attest.prove(claim=claim, out="proof", frac=0, coq_timeout=600, coq_memory=8, threads=1)
assert isinstance(proof, attest.ProofResult)
print(
    proof.verdict, bool(proof), proof.limit, proof.theorem, proof.proof.name, proof.proof.exists()
)
print(proof.to_dict()["theorem"] == proof.theorem)

(row,) = attest.table("match2", N=2, M=3, prove="proof", coq_timeout=600).to_dict()["rows"]
print(row["least"]["machine_checked"], row["stable"]["machine_checked"])
