(** Any model, by running the specification's own forward pass on every input. *)
From Attest Require Export Spec.Task Checker.Expression Checker.ExpSum.
Open Scope Q_scope.

Definition enclosing_arithmetic (w : workspace) (F : nat) : arithmetic :=
  let known := new_tables w in
  let stored n := Value (Qred (of_steps F n)) in {|
  rounded_value common read :=
    let value := compute w known common read in
    fun e => and_then (value e) (fun a =>
      match a with Exact q => stored (steps_q F q) | _ => once_known (steps_of w F a) stored end);
  rounded_mean cells :=
    let mean := quotient_steps w F fst (fun _ => 1) cells in
    fun d => once_known (mean (fun c => nth d (snd c) 0)) stored;
  has_value common read :=
    let value := compute w known common read in
    fun e q => and_then (value e) (fun a =>
      once_known (compare w a (Exact q)) (fun order =>
      Value match order with Eq => true | _ => false end))
|}.

Fixpoint some {A} (test : A -> bool) (l : list A) : bool :=
  match l with [] => false | a :: l => if test a then true else some test l end.

Definition measure_model (bits : positive) (m : model) (t : task) (F : nat) : option nat :=
  let A := enclosing_arithmetic (working_bits bits) F in
  match store_model A m with
  | Fault _ => None
  | Value (n, constants) =>
      let inputs := tuples (choices m t) in
      let result x := judge A t x (model_readout m) n in
      if some (fun x => match result x with Value (Right, _) => true | _ => false end) inputs then
        most_bits (fun x => match result x with
                            | Value ((Right | Unpromised), stored) => Some (integer_bits stored)
                            | _ => None
                            end)
          inputs (integer_bits constants)
      else None
  end.

Fixpoint is_choice (x : list Z) (lists : list (list Z)) : bool :=
  match x, lists with
  | [], [] => true
  | a :: x, l :: lists => existsb (Z.eqb a) l &&& is_choice x lists
  | _, _ => false
  end.

(** A witness is an input on which the model is wrong, or faults. *)
Definition refute_model (bits : positive) (m : model) (t : task) (F : nat) (x : list Z) : bool :=
  is_choice x (choices m t) &&&
  match trial (enclosing_arithmetic (working_bits bits) F) m t x with
  | Value (Wrong, _) | Fault (DivisionByZero | MissedLookup | OutsideDomain) => true
  | _ => false
  end.
