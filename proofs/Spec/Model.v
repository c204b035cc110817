(** Any model in fixed point. [K] is [expr] for exact constants and [Q] for stored ones. *)
From Attest Require Export Spec.Arithmetic.
Open Scope Q_scope.

(** An empty bias is zero. *)
Record affine K := Affine { matrix : list (list K); bias : list K }.
Inductive mask := SeeAll | Causal | Window (width : Z).

Record head K := Head {
  query_map : affine K; key_maps : list (affine K); value_maps : list (affine K);
  scale : K; head_mask : mask; age_bias : list (Z * K); kappa : option program }.

Inductive mixer K :=
| Attention (heads : list (head K)) (residual : bool)
| Recurrence (by_token : list (affine K)) (initial at_blank : list K).

Record layer K := Layer { layer_mixer : mixer K; mlp : option program }.

(** The embedding is indexed by position, then by token. *)
Record network K := Network {
  embedding : list (list (list K)); blank : option (list K); layers : list (layer K) }.

Arguments Affine {K}. Arguments matrix {K}. Arguments bias {K}.
Arguments Head {K}. Arguments query_map {K}. Arguments key_maps {K}. Arguments value_maps {K}.
Arguments scale {K}. Arguments head_mask {K}. Arguments age_bias {K}. Arguments kappa {K}.
Arguments Attention {K}. Arguments Recurrence {K}.
Arguments Layer {K}. Arguments layer_mixer {K}. Arguments mlp {K}.
Arguments Network {K}. Arguments embedding {K}. Arguments blank {K}. Arguments layers {K}.

Inductive readout := ByValue | ByArgmax.

(** [Shared k] in a constant of the network is the k-th of [shared_constants]. *)
Record model := Model {
  shared_constants : list expr; exact : network expr; model_readout : readout }.

Definition alphabet (m : model) : Z := Z.of_nat (length (hd [] (embedding (exact m)))).

(** * Storing the constants *)

Section Constants.
  Context (constant : expr -> run Q).

  Definition store_affine (f : affine expr) : run (affine Q) :=
    rows <- each (each constant) (matrix f) ;; offset <- each constant (bias f) ;;
    done (Affine rows offset).

  Definition store_head (h : head expr) : run (head Q) :=
    query <- store_affine (query_map h) ;;
    keys <- each store_affine (key_maps h) ;;
    values <- each store_affine (value_maps h) ;;
    factor <- constant (scale h) ;;
    ages <- each (fun entry => b <- constant (snd entry) ;; done (fst entry, b)) (age_bias h) ;;
    done (Head query keys values factor (head_mask h) ages (kappa h)).

  Definition store_layer (l : layer expr) : run (layer Q) :=
    match layer_mixer l with
    | Attention heads residual =>
        heads <- each store_head heads ;; done (Layer (Attention heads residual) (mlp l))
    | Recurrence by_token initial at_blank =>
        by_token <- each store_affine by_token ;;
        initial <- each constant initial ;;
        at_blank <- each constant at_blank ;;
        done (Layer (Recurrence by_token initial at_blank) (mlp l))
    end.

  Definition store_network (n : network expr) : run (network Q) :=
    table <- each (each (each constant)) (embedding n) ;;
    last <- if_present (each constant) (blank n) ;;
    stack <- each store_layer (layers n) ;;
    done (Network table last stack).
End Constants.

Definition store_model (A : arithmetic) (m : model) : run (network Q) :=
  let value := rounded_value A (shared_constants m) (fun _ => 0) in
  store_network (fun e => storing (value e)) (exact m).

(** * Exact arithmetic on vectors *)

(** The shorter vector is padded with zeros. *)
Fixpoint plus_vector (u v : list Q) : list Q :=
  match u, v with
  | a :: u, b :: v => Qred (a + b) :: plus_vector u v
  | [], rest | rest, [] => rest
  end.

Definition times_vector (u v : list Q) : list Q := map (fun '(a, b) => a * b) (combine u v).
Definition product_of (vectors : list (list Q)) : list Q :=
  fold_left times_vector (tl vectors) (hd [] vectors).
Definition inner (u v : list Q) : Q := fold_right (fun a s => Qred (a + s)) 0 (times_vector u v).

Definition image (x : list Q) (f : affine Q) : list Q :=
  plus_vector (map (fun row => inner row x) (matrix f)) (bias f).

(** * The forward pass *)

(** The blank has token 0. *)
Record place := Place { token : Z; position : Z; stream : list Q }.
Definition is_blank (p : place) : bool := (token p =? 0)%Z.

Definition sees (m : mask) (row key : place) : bool :=
  let age := (position row - position key)%Z in
  is_blank key ||
  match m with
  | SeeAll => true
  | Causal => negb (is_blank row) && (0 <=? age)%Z
  | Window width => negb (is_blank row) && (0 <=? age)%Z && (age <? width)%Z
  end.

Definition bias_by_age (h : head Q) (row key : place) : Q :=
  if is_blank row || is_blank key then 0
  else match find (fun entry => fst entry =? position row - position key)%Z (age_bias h) with
       | Some entry => snd entry
       | None => 0
       end.

(** Token t is an adjacency row: t - 1 in binary, with column 1 as the highest bit. *)
Definition has_edge (nodes from_token to_position : Z) : bool :=
  Z.testbit (from_token - 1) (nodes - to_position).

Definition read_cell (nodes : Z) (score : Q) (members : list place) (v : variable) : Q :=
  match v with
  | Score => score
  | Edge from to =>
      let from := nth from members (Place 0 0 []) in
      let to := nth to members (Place 0 0 []) in
      if negb (is_blank from || is_blank to) && has_edge nodes (token from) (position to)
      then 1 else 0
  | _ => 0
  end.

(** The places that may fill each key of a head, each with its key and its value. *)
Definition candidates (h : head Q) (places : list place)
  : list (list (place * (list Q * list Q))) :=
  map (fun '(key, value) =>
    map (fun p => (p, (image (stream p) key, image (stream p) value))) places)
    (combine (key_maps h) (value_maps h)).

Section Forward.
  Context (A : arithmetic) (nodes : Z).

  Definition store_outputs (p : program) (read : variable -> Q) : run (list Q) :=
    let value := rounded_value A (shared p) read in each (fun e => storing (value e)) (outputs p).

  Definition store_vector (v : list Q) : run (list Q) :=
    store_outputs (Program [] (map Num v)) (fun _ => 0).

  Definition cell (h : head Q) (row : place) (query : list Q)
      (tuple : list (place * (list Q * list Q))) : run (Q * list Q) :=
    let keys := map fst tuple in
    let value := product_of (map (fun c => snd (snd c)) tuple) in
    let score := Qred (scale h * inner query (product_of (map (fun c => fst (snd c)) tuple))
                       + bias_by_age h row (hd row keys)) in
    match kappa h with
    | None => done (score, value)
    | Some p =>
        out <- store_outputs p (read_cell nodes score (row :: keys)) ;; done (hd 0 out, value)
    end.

  Definition attend (h : head Q) candidates (row : place) : run (list Q) :=
    let visible := map (filter (fun c => sees (head_mask h) row (fst c))) candidates in
    cells <- each (cell h row (image (stream row) (query_map h))) (tuples visible) ;;
    let mean := rounded_mean A cells in
    each (fun d => storing (mean d)) (seq 0 (length (snd (hd (0, []) cells)))).

  Definition apply_mlp (l : layer Q) (row : place) (mixed : list Q) : run place :=
    out <- match mlp l with
           | None => done mixed
           | Some p =>
             store_outputs p (fun v => match v with Coordinate d => nth d mixed 0 | _ => 0 end)
           end ;;
    done (Place (token row) (position row) out).

  Fixpoint recur (l : layer Q) by_token (at_blank state : list Q) (rows : list place)
      : run (list place) :=
    match rows with
    | [] => done []
    | row :: rows =>
        next <- (if is_blank row then done (plus_vector at_blank (map (fun _ => 0) state))
                 else store_vector (image state (item (token row) by_token (Affine [] [])))) ;;
        out <- apply_mlp l row next ;;
        rest <- recur l by_token at_blank next rows ;;
        done (out :: rest)
    end.

  Definition run_layer (l : layer Q) (places rows : list place) : run (list place) :=
    match layer_mixer l with
    | Attention heads residual =>
        let heads := map (fun h => (h, candidates h places)) heads in
        each (fun row =>
            means <- each (fun h => attend (fst h) (snd h) row) heads ;;
            mixed <-
              store_vector (fold_left plus_vector means (if residual then stream row else [])) ;;
            apply_mlp l row mixed)
          rows
    | Recurrence by_token initial at_blank => recur l by_token at_blank initial rows
    end.

  (** The last layer leaves out the blank's row, which nothing reads. *)
  Fixpoint run_layers (stack : list (layer Q)) (places : list place) : run (list place) :=
    let tokens := filter (fun p => negb (is_blank p)) places in
    match stack with
    | [] => done tokens
    | l :: above =>
        next <- run_layer l places (match above with [] => tokens | _ => places end) ;;
        run_layers above next
    end.
End Forward.

Definition positions_of (x : list Z) : list Z := range (Z.of_nat (length x)).

Definition forward (A : arithmetic) (n : network Q) (x : list Z) : run (list place) :=
  let nodes := Z.log2 (Z.of_nat (length (hd [] (embedding n)))) in
  let embed '(a, i) := Place a i (item a (at_position i (embedding n)) []) in
  let last := match blank n with Some v => [Place 0 0 v] | None => [] end in
  run_layers A nodes (layers n) (map embed (combine x (positions_of x)) ++ last).
