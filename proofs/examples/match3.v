From Attest Require Import Spec.Matching.
From Attest Require Soundness.Match3.
Open Scope Z_scope.

Theorem correct : correct_at (match3 4 5 default_c) 6 14.
Proof.
  apply (Soundness.Match3.match3_correct 64).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem wrong : wrong_at (match3 4 5 default_c) 5.
Proof.
  apply (Soundness.Match3.match3_wrong 64 (1, [(1, 2); (4, 1); (5, 1)])).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem least : least_fraction_bits (match3 4 5 default_c) 1 9.
Proof.
  apply (Soundness.Match3.match3_least 64
    [(5, [(1, 3); (5, 1)])]).
  vm_cast_no_check (eq_refl true).
Qed.
