(** A table of a function on the rationals that fills itself on demand: [vm_compute] unfolds each
    coinductive value at most once. *)
From Coq Require Import QArith.

CoInductive delayed (A : Type) := Delayed (value : A).
CoInductive trie (A : Type) := Node (here : delayed A) (even odd : trie A).
Arguments Delayed {A}.
Arguments Node {A}.

(** Not recursive: a cofixpoint only so that it waits until it is read. *)
#[local] Set Warnings "-non-recursive".
CoFixpoint delay {A} (f : positive -> A) : delayed A := Delayed (f 1%positive).

CoFixpoint tabulate {A} (f : positive -> A) : trie A :=
  Node (delay f) (tabulate (fun p => f p~0%positive)) (tabulate (fun p => f p~1%positive)).

Fixpoint consult {A} (t : trie A) (p : positive) : A :=
  match t with
  | Node here even odd =>
      match p with
      | xH => match here with Delayed value => value end
      | xO p => consult even p
      | xI p => consult odd p
      end
  end.

(** Only negative arguments are kept, since exponents are shifted below zero. *)
Definition memoize {A} (f : Q -> A) : Q -> A :=
  let table := tabulate (fun d => tabulate (fun n => f (Zneg n # d))) in
  fun q => match Qnum q with Zneg n => consult (consult table (Qden q)) n | _ => f q end.

Definition cached {A} (f : Z -> A) : Z -> A :=
  let table := tabulate (fun p => f (Zpos p)) in
  fun j => match j with Zpos p => consult table p | _ => f j end.
