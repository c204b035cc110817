(** Tables of a function that fill themselves on demand: [vm_compute] unfolds each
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

Definition cached {A} (f : Z -> A) : Z -> A :=
  let above := tabulate (fun p => f (Zpos p)) in
  let below := tabulate (fun p => f (Zneg p)) in
  let zero := delay (fun _ => f Z0) in
  fun j => match j with
           | Zpos p => consult above p
           | Zneg p => consult below p
           | Z0 => match zero with Delayed value => value end
           end.

Definition memoize {A} (f : Q -> A) : Q -> A :=
  let table := tabulate (fun d => cached (fun n => f (n # d))) in
  fun q => consult table (Qden q) (Qnum q).
