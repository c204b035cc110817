(** Expressions on exact or enclosed numbers. *)
From Attest Require Export Spec.Expression Checker.Number.
From Attest Require Import Checker.Memo.
Open Scope Q_scope.

Definition once_known {A B} (answer : option A) (next : A -> outcome B) : outcome B :=
  match answer with Some a => next a | None => Fault Undecided end.

Section Expressions.
  Context (w : workspace).

  Definition compute_function (f : function) (a : number) : outcome number :=
    match f with
    | Ln => once_known (compare w a (Exact 0)) (fun sign =>
              match sign with Gt => Value (logarithm w a) | _ => Fault OutsideDomain end)
    | Sqrt => once_known (compare w a (Exact 0)) (fun sign =>
                match sign with Lt => Fault OutsideDomain | _ => Value (square_root w a) end)
    | Round => once_known (round_to_even w a) (fun n => Value (Exact (n # 1)))
    | Floor => once_known (round_down w a) (fun n => Value (Exact (n # 1)))
    end.

  Definition compute_operator (op : operator) (a b : number) : outcome number :=
    let by_order (if_less if_equal if_greater : number) :=
      once_known (compare w a b) (fun order =>
        Value match order with Lt => if_less | Eq => if_equal | Gt => if_greater end) in
    match op with
    | Plus => Value (add w a b)
    | Minus => Value (subtract w a b)
    | Times => Value (multiply w a b)
    | Divide => once_known (compare w b (Exact 0)) (fun sign =>
                  match sign with Eq => Fault DivisionByZero | _ => Value (divide w a b) end)
    | Min => by_order a b b
    | Max => by_order b a a
    | Less => by_order (Exact 1) (Exact 0) (Exact 0)
    | Equal => by_order (Exact 0) (Exact 1) (Exact 0)
    end.

  Definition remembered (f : function) : number -> outcome number :=
    let table := memoize (fun q => compute_function f (Exact q)) in
    fun a => match a with Exact q => table q | _ => compute_function f a end.

  (** An MLP meets the same irrational constants on every input, and each takes milliseconds. *)
  Record tables := { cosines : Q -> number; logs : number -> outcome number;
                     roots : number -> outcome number }.
  Definition new_tables : tables :=
    {| cosines := memoize (cosine w); logs := remembered Ln; roots := remembered Sqrt |}.

  Context (known : tables).

  Fixpoint number_of (read : variable -> Q) (earlier : list (outcome number)) (e : expr)
      : outcome number :=
    match e with
    | Num q => Value (Exact q)
    | CosTurns t => Value (cosines known t)
    | Var v => Value (Exact (read v))
    | Shared k => nth k earlier (Fault BadReference)
    | Unary f a =>
        and_then (number_of read earlier a)
          match f with Ln => logs known | Sqrt => roots known | _ => compute_function f end
    | Binary op a b =>
        and_then (number_of read earlier a) (fun x =>
        and_then (number_of read earlier b) (compute_operator op x))
    | Select c a b =>
        and_then (number_of read earlier c) (fun x =>
        once_known (compare w x (Exact 0)) (fun sign =>
        match sign with Eq => number_of read earlier b | _ => number_of read earlier a end))
    | Missed => Fault MissedLookup
    end.

  Definition compute (common : list expr) (read : variable -> Q) : expr -> outcome number :=
    let earlier := fold_left (fun earlier e => earlier ++ [number_of read earlier e]) common [] in
    fun e => number_of read earlier e.
End Expressions.
