(** Every stored number is rational, so a model is rational arithmetic around three steps that
    need the reals. The model is written once over those steps; claims use [real_arithmetic]. *)
From Flocq Require Import Core.
From Attest Require Export Spec.Expression.
Open Scope R_scope.

Record arithmetic := {
  (** An expression's value, rounded; given the shared expressions and the variables. *)
  rounded_value : list expr -> (variable -> Q) -> expr -> outcome Q;
  (** One coordinate of the softmax mean of cells (score, value), rounded. *)
  rounded_mean : list (Q * list Q) -> nat -> outcome Q;
  (** Whether an expression's exact value is this number. *)
  has_value : list expr -> (variable -> Q) -> expr -> Q -> outcome bool
}.

(** [store F x], as a rational. *)
Definition nearest (F : nat) (x : R) : Q := Qred (steps F x # Pos.shiftl_nat 1 F).

Definition real_arithmetic (F : nat) : arithmetic := {|
  rounded_value common read e := and_then (evaluate common read e) (fun x => Value (nearest F x));
  rounded_mean cells d :=
    let value c := Q2R (nth d (snd c) 0%Q) in
    Value (nearest F (softmax_mean (fun c => Q2R (fst c)) value cells));
  has_value common read e q :=
    and_then (evaluate common read e) (fun x => Value (Req_bool x (Q2R q)))
|}.

(** A result, with every number that was stored on the way to it. *)
Definition run (A : Type) : Type := outcome (A * list Q).

Definition done {A} (a : A) : run A := Value (a, []).
Definition storing (number : outcome Q) : run Q := and_then number (fun q => Value (q, [q])).
Definition asking (answer : outcome bool) : run bool := and_then answer done.

Definition bind {A B} (first : run A) (next : A -> run B) : run B :=
  and_then first (fun '(a, stored) =>
    and_then (next a) (fun '(b, more) => Value (b, stored ++ more))).
Notation "x <- first ;; next" := (bind first (fun x => next))
  (at level 61, first at next level, right associativity).

Fixpoint each {A B} (f : A -> run B) (l : list A) : run (list B) :=
  match l with [] => done [] | a :: l => b <- f a ;; rest <- each f l ;; done (b :: rest) end.

Definition if_present {A B} (f : A -> run B) (a : option A) : run (option B) :=
  match a with Some a => b <- f a ;; done (Some b) | None => done None end.

Fixpoint for_some {A} (test : A -> run bool) (l : list A) : run bool :=
  match l with
  | [] => done false
  | a :: l => b <- test a ;; if b then done true else for_some test l
  end.

Fixpoint for_every {A} (test : A -> run bool) (l : list A) : run bool :=
  match l with
  | [] => done true
  | a :: l => b <- test a ;; if b then for_every test l else done false
  end.

(** Every way to take one member of each list. *)
Fixpoint tuples {A} (choices : list (list A)) : list (list A) :=
  match choices with
  | [] => [[]]
  | first :: rest => let ends := tuples rest in flat_map (fun a => map (cons a) ends) first
  end.

(** Tokens and positions count from 1. *)
Definition item {A} (index : Z) (l : list A) (default : A) : A :=
  nth (Z.to_nat (index - 1)) l default.

(** A list with one entry serves every position. *)
Definition at_position {A} (position : Z) (l : list (list A)) : list A :=
  match l with [only] => only | _ => item position l [] end.
