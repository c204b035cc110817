(** Lists, options and rationals. Throughout the checker, [None] and [false] mean "not proved". *)
From Attest Require Export Spec.Precision.
From Coq Require Export Qround Qabs.
Open Scope Q_scope.

(** [&&] evaluates both sides under [vm_compute]. *)
Notation "a &&& b" := (if a then b else false) (at level 40, left associativity).
Notation "'let?' x := a 'in' b" := (match a with Some x => b | None => None end)
  (at level 200, x pattern, right associativity).

Fixpoint all {A} (test : A -> bool) (l : list A) : bool :=
  match l with [] => true | a :: l => test a &&& all test l end.

Definition is_zero (q : Q) : bool := (Qnum q =? 0)%Z.

(** Stored numbers share a denominator, so most sums need no product and no gcd. *)
Definition add_q (a b : Q) : Q :=
  if (Qden a =? Qden b)%positive then (Qnum a + Qnum b) # Qden a
  else if is_zero a then b else if is_zero b then a else Qred (a + b).

Definition sum_q {A} (f : A -> Q) (l : list A) : Q := fold_right (fun a s => add_q (f a) s) 0 l.

Fixpoint dot_q (u v : list Q) : Q :=
  match u, v with
  | a :: u, b :: v => add_q (a * b) (dot_q u v)
  | _, _ => 0
  end.

Definition le_q (a b : Q) : bool :=
  if (Qden a =? Qden b)%positive then (Qnum a <=? Qnum b)%Z else Qle_bool a b.

Definition largest (first : Q) (l : list Q) : Q :=
  fold_right (fun a b => if le_q a b then b else a) first l.
Definition smallest (first : Q) (l : list Q) : Q :=
  fold_right (fun a b => if le_q a b then a else b) first l.

Definition power_of_two (F : nat) : positive := Pos.shiftl_nat 1 F.
Definition of_steps (F : nat) (n : Z) : Q := n # power_of_two F.

Definition steps_q (F : nat) (q : Q) : Z :=
  let x := (Zpos (power_of_two F) # 1) * q in
  let k := Qfloor x in
  match (x ?= (2 * k + 1 # 2))%Q with
  | Lt => k
  | Eq => if Z.even k then k else (k + 1)%Z
  | Gt => (k + 1)%Z
  end.
Definition store_q (F : nat) (q : Q) : Q := of_steps F (steps_q F q).

(** The least I with |v| < 2^I for every v in the list. *)
Definition integer_bits (stored : list Q) : nat :=
  let whole := Qfloor (largest 0 (map Qabs stored)) in
  if (whole =? 0)%Z then O else S (Z.to_nat (Z.log2 whole)).

(** The most that any case needs, if every case passes. *)
Fixpoint most_bits {A} (bits_of : A -> option nat) (cases : list A) (so_far : nat) : option nat :=
  match cases with
  | [] => Some so_far
  | a :: cases => let? n := bits_of a in most_bits bits_of cases (Nat.max so_far n)
  end.

(** [measure F] is the I of a claim that holds at F; [refute F] tests a witness against F. *)
Definition check_correct (measure : nat -> option nat) (F p : nat) : bool :=
  match measure F with Some bits => (p =? 1 + bits + F)%nat | None => false end.

Definition check_least {W} (measure : nat -> option nat) (refute : nat -> W -> bool)
    (F p : nat) (witnesses : list W) : bool :=
  all (fun G => match nth_error witnesses G with Some x => refute G x | None => false end) (seq 0 F)
  &&& check_correct measure F p.
