From Attest Require Import Spec.Task.
From Attest Require Soundness.Model.
Open Scope Q_scope.

(** The state is (even, odd), and token 2 swaps the two. *)
Definition the_model : model := Model
  []
  (Network
    [[[Num 0]; [Num 0]]]
    None
    [Layer
      (Recurrence
        [Affine [[Num 1; Num 0]; [Num 0; Num 1]] []; Affine [[Num 0; Num 1]; [Num 1; Num 0]] []]
        [Num (1 # 4); Num 0]
        [])
      None])
  ByArgmax.

Definition the_task : task := Task 5
  (Automaton [[0; 1]; [1; 0]]%nat [Some [1]; Some [2]])
  []%Z
  (Promise []%Z false None).

Theorem least : least_fraction_bits (computes_task the_model the_task) 2 4.
Proof.
  apply (Soundness.Model.model_least 64 [[1; 1; 1; 1; 1]; [1; 1; 1; 1; 1]]%Z).
  vm_cast_no_check (eq_refl true).
Qed.
