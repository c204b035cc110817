(** Ties are decided exactly, and a term of e^(-10^12) still breaks one. *)
From Attest Require Import Soundness.ExpSum.
Open Scope R_scope.

Theorem cosine_tie : steps 0 (cos (2 * PI * Q2R (1 # 6))) = 0%Z.
Proof.
  apply (steps_of_sound (working_bits 64) _ _ _ _ (cosine_sound (working_bits 64) _)).
  vm_cast_no_check (eq_refl (Some 0%Z)).
Qed.

(** Cells are (value, score). *)
Definition mean (cells : list (Q * Q)) : R :=
  exp_sum fst snd cells / exp_sum (fun _ => 1%Q) snd cells.

Theorem mean_tie : steps 0 (mean [(1, 5); (0, 5)]%Q) = 0%Z.
Proof.
  apply (quotient_steps_sound _ (working_bits_sound 64)).
  vm_cast_no_check (eq_refl (Some 0%Z)).
Qed.

Theorem broken_tie : steps 0 (mean [(1, 5); (0, 5); (1, -1000000000000)]%Q) = 1%Z.
Proof.
  apply (quotient_steps_sound _ (working_bits_sound 64)).
  vm_cast_no_check (eq_refl (Some 1%Z)).
Qed.
