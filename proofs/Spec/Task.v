(** Tasks, promises, and the claim that a model computes a task. *)
From Attest Require Export Spec.Model.
Open Scope Q_scope.

(** A condition is a program, and holds when none of its outputs is 0. A wanted output of [None]
    means that any will do. *)
Inductive rule :=
| SomeTuple (arity : nat) (conditions : program)
| Formula (output when : program)
| Table (rows : list (list Z * list (option (list Q))))
| Automaton (next : list (list nat)) (by_state : list (option (list Q))).

Record promise := Promise {
  allowed : list (list Z); (* by position; none allows every token *)
  symmetric_graph : bool;
  condition : option program }.

Record task := Task {
  input_length : Z;
  task_rule : rule;
  asked : list Z; (* the positions at which anything is wanted; none means all *)
  task_promise : promise }.

Definition among (l : list Z) (a : Z) : bool :=
  match l with [] => true | _ => existsb (Z.eqb a) l end.

Definition choices (m : model) (t : task) : list (list Z) :=
  map (fun i => match allowed (task_promise t) with
                | [] => range (alphabet m)
                | lists =>
                  filter (fun a => existsb (Z.eqb a) (at_position i lists)) (range (alphabet m))
                end)
    (range (input_length t)).

Definition is_allowed (m : model) (t : task) (x : list Z) : Prop := Forall2 (@In Z) x (choices m t).

Definition is_symmetric (x : list Z) : bool :=
  let edge i j := has_edge (Z.of_nat (length x)) (item i x 0%Z) j in
  forallb (fun i => forallb (fun j => Bool.eqb (edge i j) (edge j i)) (range i)) (positions_of x).

(** Index 0 names the row's position, and index k the k-th of [others]. *)
Definition read_input (x : list Z) (row : Z) (others : list Z) (v : variable) : Q :=
  inject_Z match v with
           | TokenAt k => item (nth k (row :: others) 0%Z) x 0%Z
           | PositionAt k => nth k (row :: others) 0%Z
           | CountOf a => Z.of_nat (count_occ Z.eq_dec x a)
           | _ => 0%Z
           end.

Definition is_strict_maximum (output : list Q) (class : Z) : bool :=
  forallb (fun k => (k =? class)%Z || negb (Qle_bool (item class output 0) (item k output 0)))
    (range (Z.of_nat (length output))).

Inductive verdict := Unpromised | Right | Wrong.

Section Judging.
  Context (A : arithmetic) (t : task) (x : list Z).

  Definition meets (p : program) (read : variable -> Q) : run bool :=
    let is := has_value A (shared p) read in
    for_every (fun e => zero <- asking (is e 0) ;; done (negb zero)) (outputs p).

  Definition is_promised : run bool :=
    if (if symmetric_graph (task_promise t) then is_symmetric x else true) then
      met <- match condition (task_promise t) with
             | Some p => meets p (read_input x 1 (positions_of x))
             | None => done true
             end ;;
      done match task_rule t with
           | Table rows => if listed rows x then met else false
           | _ => met
           end
    else done false.

  Definition wanted_at (row : Z) : run (option program) :=
    let numbers := option_map (fun l => Program [] (map Num l)) in
    match task_rule t with
    | SomeTuple arity conditions =>
        found <- for_some (fun chosen => meets conditions (read_input x row chosen))
                   (tuples (repeat (positions_of x) arity)) ;;
        done (numbers (Some [if found then 1 else 0]))
    | Formula output when =>
        applies <- meets when (read_input x row (positions_of x)) ;;
        done (if applies then Some output else None)
    | Table rows =>
        done (numbers match listed rows x with Some l => item row l None | None => None end)
    | Automaton next by_state =>
        let state := fold_left (fun s a => item a (nth s next []) O) (firstn (Z.to_nat row) x) O in
        done (numbers (nth state by_state None))
    end.

  Definition row_is_right (how : readout) (row : place) : run bool :=
    wanted <- (if among (asked t) (position row) then wanted_at (position row) else done None) ;;
    match wanted with
    | None => done true
    | Some p =>
        let is := has_value A (shared p) (read_input x (position row) (positions_of x)) in
        let output := stream row in
        match how, outputs p with
        | ByValue, numbers =>
            if (length numbers =? length output)%nat
            then for_every (fun pair => asking (is (fst pair) (snd pair))) (combine numbers output)
            else done false
        | ByArgmax, [class] =>
            for_some (fun k => asking (is class (inject_Z k)))
              (filter (is_strict_maximum output) (range (Z.of_nat (length output))))
        | ByArgmax, _ => done false
        end
    end.

  Definition judge (how : readout) (n : network Q) : run verdict :=
    promised <- is_promised ;;
    if promised then
      rows <- forward A n x ;;
      right <- for_every (row_is_right how) rows ;;
      done (if right then Right else Wrong)
    else done Unpromised.
End Judging.

Definition trial (A : arithmetic) (m : model) (t : task) (x : list Z) : run verdict :=
  n <- store_model A m ;; judge A t x (model_readout m) n.

(** Some input is promised, and every promised input runs with no fault and is answered rightly. *)
Definition computes_task (m : model) (t : task) : claim := {|
  holds_at F :=
    let ends x v := exists stored, trial (real_arithmetic F) m t x = Value (v, stored) in
    (exists x, is_allowed m t x /\ ends x Right) /\
    forall x, is_allowed m t x -> ends x Right \/ ends x Unpromised;
  stored_at F v := exists x result stored,
    is_allowed m t x /\ trial (real_arithmetic F) m t x = Value (result, stored) /\
    In v (map Q2R stored)
|}.
