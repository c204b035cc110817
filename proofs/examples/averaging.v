From Attest Require Import Spec.Averaging.
From Attest Require Soundness.Averaging.
Open Scope Q_scope.

Theorem cyclic_least : least_fraction_bits (qsa_cyclic 4 2 (1 # 10)) 0 11.
Proof.
  apply (Soundness.Averaging.qsa_cyclic_least 64 []%Z).
  vm_cast_no_check (eq_refl true).
Qed.

Definition keys : list (list Q) :=
  [[1; 1; 1; 1; 1; 1; 1];
   [-1; 1; -1; 1; -1; 1; -1];
   [1; -1; -1; 1; 1; -1; -1];
   [-1; -1; 1; 1; -1; -1; 1];
   [1; 1; 1; -1; -1; -1; -1];
   [-1; 1; -1; -1; 1; -1; 1];
   [1; -1; -1; -1; -1; 1; 1];
   [-1; -1; 1; -1; 1; 1; -1]].

Theorem rip_correct : correct_at (qsa_rip keys 2 (1 # 10)) 3 7.
Proof.
  apply (Soundness.Averaging.qsa_rip_correct 64).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem rip_least : least_fraction_bits (qsa_rip keys 2 (1 # 10)) 0 4.
Proof.
  apply (Soundness.Averaging.qsa_rip_least 64 []%Z).
  vm_cast_no_check (eq_refl true).
Qed.

Definition two_keys : list (list Q) := [[1; 1]; [1; -1]].
Definition duals : list (list Z * list Q) := [([1]%Z, [1 # 2; 1 # 2]); ([2]%Z, [1 # 2; -1 # 2])].

Theorem listed_duals_correct : correct_at (qsa_rip_with two_keys 1 (1 # 10) duals) 0 4.
Proof.
  apply (Soundness.Averaging.qsa_rip_with_correct 64).
  vm_cast_no_check (eq_refl true).
Qed.

Theorem unscaled_queries_wrong : wrong_at (averaging_unit two_keys 1 (1 # 10) duals) 1.
Proof.
  apply (Soundness.Averaging.averaging_unit_wrong 64 [1]%Z).
  vm_cast_no_check (eq_refl true).
Qed.
