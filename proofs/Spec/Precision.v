(** Fixed point, softmax, and the three statements that can be made of a claim. *)
From Coq Require Export Reals QArith Qreals List.
From Flocq Require Import Core.
Export ListNotations.
Open Scope R_scope.

(** The nearest multiple of 2^-F, ties to even: [steps] counts it, [store] is its value. *)
Definition steps (F : nat) (x : R) : Z := ZnearestE (x * 2 ^ F).
Definition store (F : nat) (x : R) : R := IZR (steps F x) / 2 ^ F.

Definition sum {A} (f : A -> R) (l : list A) : R := fold_right (fun a s => f a + s) 0 l.

Fixpoint dot (u v : list R) : R :=
  match u, v with
  | a :: u, b :: v => a * b + dot u v
  | _, _ => 0
  end.

Definition softmax_mean {A} (score value : A -> R) (cells : list A) : R :=
  sum (fun c => value c * exp (score c)) cells / sum (fun c => exp (score c)) cells.

(** 1, ..., n *)
Definition range (n : Z) : list Z := map Z.of_nat (seq 1 (Z.to_nat n)).

(** The first entry under this key. *)
Definition listed {A} (table : list (list Z * A)) (key : list Z) : option A :=
  let is_key row := if list_eq_dec Z.eq_dec (fst row) key then true else false in
  option_map snd (find is_key table).

Record claim := {
  (** With F fraction bits, the output is right on every input. *)
  holds_at : nat -> Prop;
  (** With F fraction bits, this number is stored, as a constant or on some input. *)
  stored_at : nat -> R -> Prop
}.

Definition fits (c : claim) (F I : nat) : Prop := forall v, stored_at c F v -> Rabs v < 2 ^ I.

(** The claim holds at F, and p = 1 + I + F for the least I that fits every stored number. *)
Definition correct_at (c : claim) (F p : nat) : Prop :=
  holds_at c F /\
  exists I, p = (1 + I + F)%nat /\ fits c F I /\ forall J, fits c F J -> (I <= J)%nat.

Definition wrong_at (c : claim) (F : nat) : Prop := ~ holds_at c F.

Definition least_fraction_bits (c : claim) (F p : nat) : Prop :=
  correct_at c F p /\ forall G, (G < F)%nat -> wrong_at c G.
