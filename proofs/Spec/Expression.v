(** Expressions over the reals: a model's constants, its MLPs and kappa, and a task's conditions. *)
From Flocq Require Import Core.
From Attest Require Export Spec.Precision.
Open Scope R_scope.

Inductive variable :=
| Coordinate (index : nat) (* in an MLP; from 0 *)
| Score (* in kappa *)
| Edge (from to : nat) (* in kappa; 0 is the row, and the keys follow *)
| TokenAt (index : nat) (* in a task; 0 is the row *)
| PositionAt (index : nat)
| CountOf (token : Z).

Inductive operator := Plus | Minus | Times | Divide | Min | Max | Less | Equal.
Inductive function := Ln | Sqrt | Round | Floor.

Inductive expr :=
| Num (q : Q)
| CosTurns (turns : Q)
| Var (v : variable)
| Shared (index : nat) (* an earlier shared expression; from 0 *)
| Unary (f : function) (a : expr)
| Binary (op : operator) (a b : expr)
| Select (condition if_nonzero if_zero : expr)
| Missed.

Definition Lookup (key : expr) (table : list (Q * expr)) : expr :=
  fold_right (fun '(k, value) => Select (Binary Equal key (Num k)) value) Missed table.

Record program := Program { shared : list expr; outputs : list expr }.

(** Real arithmetic never gives [Undecided]. It lets a checker say that it cannot tell. *)
Inductive fault := DivisionByZero | MissedLookup | OutsideDomain | BadReference | Undecided.
Inductive outcome (A : Type) := Value (a : A) | Fault (why : fault).
Arguments Value {A}.
Arguments Fault {A}.

Definition and_then {A B} (first : outcome A) (next : A -> outcome B) : outcome B :=
  match first with Value a => next a | Fault why => Fault why end.

Definition apply_function (f : function) (x : R) : outcome R :=
  match f, Rcompare x 0 with
  | Ln, (Lt | Eq) | Sqrt, Lt => Fault OutsideDomain
  | Ln, _ => Value (ln x)
  | Sqrt, _ => Value (sqrt x)
  | Round, _ => Value (IZR (ZnearestE x))
  | Floor, _ => Value (IZR (Zfloor x))
  end.

Definition apply_operator (op : operator) (x y : R) : outcome R :=
  match op with
  | Plus => Value (x + y)
  | Minus => Value (x - y)
  | Times => Value (x * y)
  | Divide => match Rcompare y 0 with Eq => Fault DivisionByZero | _ => Value (x / y) end
  | Min => Value (match Rcompare x y with Lt => x | _ => y end)
  | Max => Value (match Rcompare x y with Lt => y | _ => x end)
  | Less => Value (match Rcompare x y with Lt => 1 | _ => 0 end)
  | Equal => Value (match Rcompare x y with Eq => 1 | _ => 0 end)
  end.

(** A fault travels like a value, so a branch that is not taken does no harm. *)
Fixpoint value_of (read : variable -> Q) (earlier : list (outcome R)) (e : expr) : outcome R :=
  match e with
  | Num q => Value (Q2R q)
  | CosTurns t => Value (cos (2 * PI * Q2R t))
  | Var v => Value (Q2R (read v))
  | Shared k => nth k earlier (Fault BadReference)
  | Unary f a => and_then (value_of read earlier a) (apply_function f)
  | Binary op a b =>
      and_then (value_of read earlier a) (fun x =>
      and_then (value_of read earlier b) (apply_operator op x))
  | Select c a b =>
      and_then (value_of read earlier c) (fun x =>
      match Rcompare x 0 with Eq => value_of read earlier b | _ => value_of read earlier a end)
  | Missed => Fault MissedLookup
  end.

Definition evaluate (common : list expr) (read : variable -> Q) : expr -> outcome R :=
  value_of read (fold_left (fun earlier e => earlier ++ [value_of read earlier e]) common []).
