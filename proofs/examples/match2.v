From Attest Require Import Spec.Matching.
From Attest Require Soundness.Match2.
Open Scope Z_scope.

Theorem correct : correct_at (match2 5 7 default_c) 7 16.
Proof.
  apply (Soundness.Match2.match2_correct 64).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem correct_with_given_c : correct_at (match2 2 4 (given_c (1000000000 # 1))) 0 31.
Proof.
  apply (Soundness.Match2.match2_correct 64).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem missed_match : wrong_at (match2 5 7 default_c) 6.
Proof.
  apply (Soundness.Match2.match2_wrong 64 (2, [(1, 3); (2, 1); (5, 1)])).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem false_match : wrong_at (match2 2 5 default_c) 0.
Proof.
  apply (Soundness.Match2.match2_wrong 64 (1, [(1, 1); (3, 1)])).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem wrong_on_a_long_input : wrong_at (match2 1000000 7 default_c) 6.
Proof.
  apply (Soundness.Match2.match2_wrong 64 (2, [(1, 999998); (2, 1); (5, 1)])).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem least : least_fraction_bits (match2 6 8 default_c) 2 11.
Proof.
  apply (Soundness.Match2.match2_least 64
    [(1, [(1, 5); (6, 1)]);
     (1, [(1, 5); (7, 1)])]).
  vm_cast_no_check (eq_refl true).
Qed.
