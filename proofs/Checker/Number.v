(** Real numbers that are known exactly, or by an enclosure, and their rounding. *)
From Interval Require Specific_bigint Specific_ops Float_full Xreal Basic.
From Attest Require Export Checker.Basics.
From Attest Require Import Checker.Memo.

Module Fl := Specific_ops.SpecificFloat Specific_bigint.BigIntRadix2.
Module I := Float_full.FloatIntervalFull Fl.
Open Scope Q_scope.

Definition enclose_q (p : Fl.precision) (q : Q) : I.type :=
  match Qden q with
  | xH => I.fromZ p (Qnum q)
  | d => I.div p (I.fromZ p (Qnum q)) (I.fromZ p (Zpos d))
  end.

Record workspace := { precision : Fl.precision; enclose_exp : Q -> I.type }.

(** Below e^-bits a term is only bounded: adding e^(-10^12) to 1 would exhaust the memory. *)
Definition working_bits (bits : positive) : workspace :=
  let p := Fl.PtoP bits in
  let cutoff := Zneg bits # 1 in
  let exp_of := memoize (fun r => I.exp p (enclose_q p r)) in
  let tiny := I.meet (I.upper_extent (enclose_q p 0)) (I.lower_extent (exp_of cutoff)) in
  {| precision := p; enclose_exp r := if Qle_bool r cutoff then tiny else exp_of (Qred r) |}.

Definition sign_of (i : I.type) : option comparison :=
  match I.sign_strict i with
  | Xreal.Xlt => Some Lt
  | Xreal.Xeq => Some Eq
  | Xreal.Xgt => Some Gt
  | Xreal.Xund => None
  end.

Inductive number := Exact (q : Q) | Within (i : I.type).

(** Nothing rests on this guess: whatever is made of it is checked. *)
Definition guess_floor (a : number) : Z :=
  match a with
  | Exact q => Qfloor q
  | Within i =>
      match Fl.toF (I.midpoint i) with
      | Basic.Float negative m e => Z.shiftl (if negative then Zneg m else Zpos m) e
      | _ => 0%Z
      end
  end.

(** The integer nearest to a number, from comparisons of it with halves close to [k]. *)
Definition round_near (compare_with : Q -> option comparison) (k : Z) : option Z :=
  let? middle := compare_with (2 * k + 1 # 2) in
  match middle with
  | Eq => Some (if Z.even k then k else k + 1)%Z
  | Lt => match compare_with (2 * k - 1 # 2) with Some Gt => Some k | _ => None end
  | Gt => match compare_with (2 * k + 3 # 2) with Some Lt => Some (k + 1)%Z | _ => None end
  end.

Section Arithmetic.
  Context (w : workspace).
  Let p := precision w.

  Definition enclose (a : number) : I.type :=
    match a with Exact q => enclose_q p q | Within i => i end.

  Definition combine_by (exactly : Q -> Q -> Q) enclosed (a b : number) : number :=
    match a, b with
    | Exact x, Exact y => Exact (Qred (exactly x y))
    | _, _ => Within (enclosed p (enclose a) (enclose b))
    end.

  Definition add := combine_by Qplus I.add.
  Definition subtract := combine_by Qminus I.sub.
  Definition multiply := combine_by Qmult I.mul.
  Definition divide := combine_by Qdiv I.div.

  Definition compare (a b : number) : option comparison :=
    match a, b with
    | Exact x, Exact y => Some (x ?= y)
    | _, _ => sign_of (I.sub p (enclose a) (enclose b))
    end.

  Definition logarithm (a : number) : number :=
    match compare a (Exact 1) with Some Eq => Exact 0 | _ => Within (I.ln p (enclose a)) end.

  Definition square_root (a : number) : number :=
    let root := match a with
                | Exact q => Qabs (Z.sqrt (Qnum q) # Pos.sqrt (Qden q))
                | Within _ => 0
                end in
    match compare a (Exact (root * root)) with
    | Some Eq => Exact root
    | _ => Within (I.sqrt p (enclose a))
    end.

  (** cos(2 pi t). Its rational values are exact, because 1/2 is a true tie at F = 0. *)
  Definition cosine (t : Q) : number :=
    let u := Qabs (t - inject_Z (Qfloor (t + (1 # 2)))) in
    if Qeq_bool u 0 then Exact 1
    else if Qeq_bool u (1 # 6) then Exact (1 # 2)
    else if Qeq_bool u (1 # 4) then Exact 0
    else if Qeq_bool u (1 # 3) then Exact (-1 # 2)
    else if Qeq_bool u (1 # 2) then Exact (-1 # 1)
    else Within (I.cos p (I.mul p (I.pi p) (enclose_q p (2 * u)))).

  Definition round_down (a : number) : option Z :=
    let k := guess_floor a in
    match compare a (Exact (inject_Z k)), compare a (Exact (inject_Z (k + 1))) with
    | Some (Eq | Gt), Some Lt => Some k
    | _, _ => None
    end.

  Definition round_to_even (a : number) : option Z :=
    round_near (fun t => compare a (Exact t)) (guess_floor a).

  Definition in_steps (F : nat) (a : number) : number :=
    let scale := Zpos (power_of_two F) # 1 in
    match a with Exact q => Exact (scale * q) | _ => multiply (Exact scale) a end.

  Definition steps_of (F : nat) (a : number) : option Z := round_to_even (in_steps F a).

  Definition store_number (F : nat) (a : number) : option Q :=
    let? n := steps_of F a in Some (of_steps F n).
End Arithmetic.
