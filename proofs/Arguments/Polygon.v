(** A convex lattice polygon in a small square has few vertices. Each vertex starts an edge, no two
    edges have one direction, and their L1 lengths add up to at most the square's perimeter. *)
From Coq Require Import Lia Lra Psatz.
From Attest Require Export Spec.MatchingShape Soundness.Basics.
Open Scope Z_scope.

Definition total {A} (f : A -> Z) (l : list A) : Z := fold_right Z.add 0 (map f l).

Lemma total_cons {A} (f : A -> Z) a l : total f (a :: l) = f a + total f l.
Proof. reflexivity. Qed.

Lemma total_app {A} (f : A -> Z) l m : total f (l ++ m) = total f l + total f m.
Proof. induction l; cbn [app]; rewrite ?total_cons; [reflexivity|lia]. Qed.

Lemma total_of_part {A} (f : A -> Z) l : (forall a, 0 <= f a) -> NoDup l ->
  forall m, incl l m -> total f l <= total f m.
Proof.
  intros Positive. induction 1 as [|a l New _ IH]; intros m Within.
  - clear Within. induction m as [|b m IH]; [easy|]. rewrite total_cons. specialize (Positive b). lia.
  - destruct (in_split a m (Within a (in_eq _ _))) as (before & later & ->).
    rewrite total_app, !total_cons. lapply (IH (before ++ later)); [rewrite total_app; lia|].
    intros b B. specialize (Within b (in_cons _ _ _ B)). rewrite in_app_iff in *.
    destruct Within as [|[<-|]]; tauto.
Qed.

Lemma NoDup_of_map {A B} (f : A -> B) l : NoDup l ->
  (forall a b, In a l -> In b l -> f a = f b -> a = b) -> NoDup (map f l).
Proof.
  induction 1 as [|a l New _ IH]; intros Same; constructor; [|apply IH; simpl in Same; auto].
  intros (b & Equal & Member)%in_map_iff. apply Same in Equal; simpl; auto. now subst.
Qed.

(** Intervals that do not overlap fit within their bounds. *)
Lemma total_of_intervals {A} (from to : A -> Z) l : NoDup l ->
  (forall a b, In a l -> In b l -> from a <= from b < to a -> from b < to b -> a = b) ->
  forall low high, low <= high ->
  (forall a, In a l -> from a < to a -> low <= from a /\ to a <= high) ->
  total (fun a => Z.max 0 (to a - from a)) l <= high - low.
Proof.
  induction l as [l IH] using (well_founded_ind (Wf_nat.well_founded_ltof _ (@length A))).
  intros Distinct Apart low high Order Within. destruct l as [|a l]; [cbn; lia|].
  inversion Distinct as [|? ? New Rest]; subst. rewrite total_cons.
  assert (Part : forall test low high, low <= high ->
    (forall b, In b l -> test b = true -> from b < to b -> low <= from b /\ to b <= high) ->
    total (fun a => Z.max 0 (to a - from a)) (filter test l) <= high - low).
  { intros test lo hi Room Inside. apply IH; [|now apply NoDup_filter| |easy|].
    - unfold Wf_nat.ltof. clear. induction l as [|b l]; simpl in *; [lia|destruct (test b); simpl; lia].
    - intros b c [B _]%filter_In [C _]%filter_In. apply Apart; now right.
    - intros b []%filter_In. now apply Inside. }
  assert (Split : forall f test, total f l = total f (filter test l) + total f (filter (fun b => negb (test b)) l)).
  { clear. intros f test. induction l as [|b l]; [easy|]. cbn [filter].
    destruct (test b); cbn [negb]; rewrite !total_cons; lia. }
  destruct (Z.lt_ge_cases (from a) (to a)) as [Proper|Empty].
  - rewrite (Split _ (fun b => from b <? from a)). destruct (Within a (in_eq _ _) Proper).
    lapply (Part (fun b => from b <? from a) low (from a) ltac:(lia)).
    + lapply (Part (fun b => negb (from b <? from a)) (to a) high ltac:(lia)); [lia|].
      intros b B Side Long. destruct (Within b (in_cons _ _ _ B) Long). split; [|easy].
      apply Z.nlt_ge. intros Overlap. rewrite (Apart a b) in New; simpl; auto. lia.
    + intros b B Side Long. destruct (Within b (in_cons _ _ _ B) Long). split; [easy|].
      apply Z.nlt_ge. intros Overlap. rewrite <- (Apart b a) in New; simpl; auto. lia.
  - enough (total (fun a => Z.max 0 (to a - from a)) l <= high - low) by lia.
    apply IH; try easy; [apply Nat.lt_succ_diag_r| |]; simpl in *; auto.
Qed.

Section Frame.
  Context (X Y : Z -> Z) (tokens : list Z).

  Definition cross (v w u : Z) : Z := (X w - X v) * (Y u - Y v) - (Y w - Y v) * (X u - X v).

  (** Some linear function is strictly largest at v. *)
  Definition is_vertex (v : Z) : Prop := exists alpha beta : R, forall u, In u tokens -> u <> v ->
    (alpha * IZR (X u - X v) + beta * IZR (Y u - Y v) < 0)%R.

  Definition is_edge (v w : Z) : Prop :=
    In w tokens /\ w <> v /\ forall u, In u tokens -> 0 <= cross v w u.

  Context (Vertices : forall v, In v tokens -> is_vertex v).

  Lemma not_between v u w (s t : Z) : In v tokens -> In u tokens -> In w tokens -> u <> v ->
    0 < s -> 0 <= t ->
    s * (X u - X v) + t * (X w - X v) = 0 -> s * (Y u - Y v) + t * (Y w - Y v) = 0 -> False.
  Proof.
    intros (alpha & beta & Top)%Vertices U W Other S%IZR_lt T%IZR_le Ex%(f_equal IZR) Ey%(f_equal IZR).
    rewrite plus_IZR, !mult_IZR in Ex, Ey. pose proof (Top u U Other) as First.
    assert (Second : (alpha * IZR (X w - X v) + beta * IZR (Y w - Y v) <= 0)%R).
    { destruct (Z.eq_dec w v) as [->|Apart]; [rewrite !Z.sub_diag; lra|now apply Rlt_le, Top]. }
    apply (f_equal (Rmult alpha)) in Ex. apply (f_equal (Rmult beta)) in Ey. nra.
  Qed.

  Lemma points_differ v u : In v tokens -> In u tokens -> X u = X v -> Y u = Y v -> u = v.
  Proof.
    intros V U Ex Ey. destruct (Z.eq_dec u v) as [|Other]; [easy|].
    destruct (not_between v u u 1 0); (easy || lia).
  Qed.

  (** Seen from a vertex the others lie in a half-plane, where turning left is transitive. *)
  Lemma edge_exists v other : In v tokens -> In other tokens -> other <> v -> exists w, is_edge v w.
  Proof.
    intros (alpha & beta & Top)%Vertices Other Apart.
    enough (Any : forall l, incl l tokens ->
      exists w, In w tokens /\ w <> v /\ forall u, In u l -> 0 <= cross v w u) by now apply Any.
    induction l as [|c l IH]; intros Within; [now exists other|].
    apply incl_cons_inv in Within as [C Within]. destruct (IH Within) as (w & W & Far & Left).
    destruct (Z.le_gt_cases 0 (cross v w c)) as [Stays|Turns].
    { exists w. repeat split; trivial. intros u [<-|]; auto. }
    assert (New : c <> v) by (intros ->; unfold cross in Turns; lia).
    exists c. repeat split; trivial. intros u [<-|U]; [unfold cross; lia|].
    destruct (Z.eq_dec u v) as [->|Own]; [unfold cross; lia|].
    pose (f u := (alpha * IZR (X u - X v) + beta * IZR (Y u - Y v))%R).
    assert (Cycle : (f w * IZR (cross v c u) = f c * IZR (cross v w u) - f u * IZR (cross v w c))%R).
    { unfold f, cross. repeat (rewrite minus_IZR || rewrite mult_IZR). ring. }
    assert (f w < 0 /\ f c < 0 /\ f u < 0)%R as (? & ? & ?) by (unfold f; auto 6).
    apply Left, IZR_le in U. apply IZR_lt in Turns. apply le_IZR. nra.
  Qed.

  Lemma edges_do_not_overlap v w v' w' : In v tokens -> In v' tokens -> is_edge v w -> is_edge v' w' ->
    X v <= X v' < X w -> X v' < X w' -> v = v'.
  Proof.
    intros V V' (W & _ & Left) (_ & _ & Left') Within Long.
    destruct (Z.eq_dec v v') as [|Other]; [easy|].
    assert (Line : cross v w v' = 0).
    { generalize (Left v' V'), (Left' v V), (Left' w W). intros Above First Second.
      assert ((X w' - X v') * cross v w v' + (X w - X v') * cross v' w' v + (X v' - X v) * cross v' w' w = 0)
        by (unfold cross; ring).
      nia. }
    unfold cross in Line. destruct (not_between v' v w (X w - X v') (X v' - X v)); (easy || lia).
  Qed.

  Lemma directions_differ v w v' w' dx dy s s' : In v tokens -> In v' tokens ->
    is_edge v w -> is_edge v' w' -> 0 < s -> 0 < s' -> 0 < dx ->
    X w - X v = s * dx -> Y w - Y v = s * dy -> X w' - X v' = s' * dx -> Y w' - Y v' = s' * dy ->
    X v <= X v' -> v = v'.
  Proof.
    intros V V' (_ & _ & Left) (W' & _ & Left') S S' Forward Ex Ey Ex' Ey' Order.
    specialize (Left v' V'). specialize (Left' v V). unfold cross in *.
    rewrite Ex, Ey in Left. rewrite Ex', Ey' in Left'.
    assert (Line : dx * (Y v' - Y v) = dy * (X v' - X v)) by nia.
    destruct (Z.eq_dec v v') as [|Other]; [easy|].
    destruct (not_between v' v w' (s' * dx) (X v' - X v)); rewrite ?Ex', ?Ey'; (easy || nia).
  Qed.

  Context (next : Z -> Z) (Edges : forall v, In v tokens -> is_edge v (next v)) (Distinct : NoDup tokens).

  Lemma forward_steps_fit R : 0 <= R -> (forall v, In v tokens -> Z.abs (X v) <= R) ->
    total (fun v => Z.max 0 (X (next v) - X v)) tokens <= R - - R.
  Proof.
    intros Room Within. apply (total_of_intervals X (fun v => X (next v))); [easy| |lia|].
    - intros a b A B. apply edges_do_not_overlap; auto.
    - intros v V _. generalize (Within v V), (Within _ (proj1 (Edges v V))). lia.
  Qed.
End Frame.

(** A polygon, with the next vertex after each. *)
Definition is_polygon (X Y : Z -> Z) (tokens : list Z) (next : Z -> Z) : Prop :=
  (forall v, In v tokens -> is_vertex X Y tokens v) /\
  (forall v, In v tokens -> is_edge X Y tokens v (next v)).

Lemma quarter_turn {X Y tokens next} :
  is_polygon X Y tokens next -> is_polygon Y (fun v => - X v) tokens next.
Proof.
  intros [Vertices Edges]. split.
  - intros v (alpha & beta & Top)%Vertices. exists beta, (- alpha)%R. intros u U Other.
    generalize (Top u U Other). rewrite !minus_IZR, !opp_IZR. lra.
  - intros v (W & Far & Left)%Edges. repeat split; trivial. intros u U%Left. unfold cross in *. lia.
Qed.

Section Counting.
  Context {X Y tokens next} (Polygon : is_polygon X Y tokens next) (Distinct : NoDup tokens).
  Let dx v := X (next v) - X v.
  Let dy v := Y (next v) - Y v.
  Let stride v := Z.gcd (dx v) (dy v).
  Let direction v := (dx v / stride v, dy v / stride v).

  Lemma edge_in_strides v : In v tokens ->
    0 < stride v /\ dx v = stride v * fst (direction v) /\ dy v = stride v * snd (direction v) /\
    Z.gcd (fst (direction v)) (snd (direction v)) = 1.
  Proof.
    intros V. destruct Polygon as [Vertices Edges], (Edges v V) as (W & Far & _).
    assert (Nonzero : stride v <> 0).
    { intros [Ex Ey]%Z.gcd_eq_0. apply Far, (points_differ X Y tokens Vertices); unfold dx, dy in *; (easy || lia). }
    pose proof (Z.gcd_nonneg (dx v) (dy v)). fold (stride v) in *. cbn [direction fst snd].
    repeat split; [lia|apply Z.div_exact, Z.mod_divide, Z.gcd_divide_l|apply Z.div_exact, Z.mod_divide, Z.gcd_divide_r|
      apply Z.gcd_div_gcd]; easy.
  Qed.

  Lemma directions_are_distinct : NoDup (map direction tokens).
  Proof.
    apply NoDup_of_map; [easy|]. intros v u V U Same.
    destruct (edge_in_strides v V) as (S & Ex & Ey & Coprime), (edge_in_strides u U) as (S' & Ex' & Ey' & _).
    rewrite <- Same in Ex', Ey'. destruct (direction v) as [a b]. cbn [fst snd] in *. unfold dx, dy in *.
    assert (InFrame : forall X' Y' a b, is_polygon X' Y' tokens next -> 0 < a ->
      X' (next v) - X' v = stride v * a -> Y' (next v) - Y' v = stride v * b ->
      X' (next u) - X' u = stride u * a -> Y' (next u) - Y' u = stride u * b -> v = u).
    { clear - V U S S'. intros X' Y' a b [Vertices Edges] **. destruct (Z.le_ge_cases (X' v) (X' u)).
      - apply (directions_differ X' Y' tokens Vertices v (next v) u (next u) a b (stride v) (stride u)); auto.
      - symmetry.
        apply (directions_differ X' Y' tokens Vertices u (next u) v (next v) a b (stride u) (stride v)); auto. }
    pose proof (quarter_turn Polygon) as Once. pose proof (quarter_turn Once) as Twice.
    assert (Sides : 0 < a \/ 0 < b \/ a < 0 \/ b < 0) by (destruct a, b; (discriminate || lia)).
    destruct Sides as [|[|[|]]].
    - apply (InFrame _ _ a b Polygon); lia.
    - apply (InFrame _ _ b (- a) Once); lia.
    - apply (InFrame _ _ (- a) (- b) Twice); lia.
    - apply (InFrame _ _ (- b) a (quarter_turn Twice)); lia.
  Qed.

  Context (R : Z) (Room : 0 <= R) (Within : forall v, In v tokens -> Z.abs (X v) <= R /\ Z.abs (Y v) <= R).

  Lemma perimeter_fits : total (fun v => Z.abs (dx v) + Z.abs (dy v)) tokens <= 8 * R.
  Proof.
    assert (Side : forall X' Y', is_polygon X' Y' tokens next -> (forall v, In v tokens -> Z.abs (X' v) <= R) ->
      total (fun v => Z.max 0 (X' (next v) - X' v)) tokens <= R - - R)
      by (intros X' Y' []; now apply (forward_steps_fit X' Y')).
    pose proof (quarter_turn Polygon) as Once. pose proof (quarter_turn Once) as Twice.
    lapply (Side _ _ Polygon); [|intros v ?%Within; lia]. lapply (Side _ _ Once); [|intros v ?%Within; lia].
    lapply (Side _ _ Twice); [|intros v ?%Within; lia].
    lapply (Side _ _ (quarter_turn Twice)); [|intros v ?%Within; lia].
    match goal with |- total ?f _ <= _ -> total ?g _ <= _ -> total ?h _ <= _ -> total ?k _ <= _ -> total ?all _ <= _ =>
      enough (forall l, total all l = total f l + total g l + total h l + total k l) as -> by lia end.
    clear. induction l; rewrite ?total_cons; [easy|]. unfold dx, dy in *. lia.
  Qed.

  (** An edge is at least K long, less what its direction falls short of that. *)
  Lemma edges_are_few K : K * Z.of_nat (length tokens) <= 8 * R + shortfall K.
  Proof.
    pose (lack d := Z.max 0 (K - Z.abs (fst d) - Z.abs (snd d))).
    pose (is_short d := 0 <? lack d).
    assert (Each : forall l, incl l tokens -> K * Z.of_nat (length l) <=
      total (fun v => Z.abs (dx v) + Z.abs (dy v)) l + total lack (filter is_short (map direction l))).
    { induction l as [|v l IH]; [cbn; lia|]. intros [V Rest%IH]%incl_cons_inv.
      destruct (edge_in_strides v V) as (S & Ex & Ey & _). cbn [map filter length].
      assert (K <= Z.abs (dx v) + Z.abs (dy v) + lack (direction v)).
      { rewrite Ex, Ey, !Z.abs_mul. unfold lack. generalize (direction v). intros d. clear - S. nia. }
      unfold is_short at 1. destruct (Z.ltb_spec 0 (lack (direction v))); rewrite !total_cons; lia. }
    enough (total lack (filter is_short (map direction tokens)) <= shortfall K)
      by (generalize perimeter_fits, (Each _ (incl_refl _)); lia).
    apply total_of_part; [unfold lack; lia|apply NoDup_filter, directions_are_distinct|].
    intros d [(v & Same & V)%in_map_iff Short%Z.ltb_lt]%filter_In. apply filter_In. split.
    - destruct d as [a b]. unfold lack in Short. cbn [fst snd] in Short.
      apply in_prod; apply in_map_iff; [exists (a + K)|exists (b + K)]; rewrite in_range; lia.
    - rewrite <- Same. now apply Z.eqb_eq, edge_in_strides.
  Qed.
End Counting.

Theorem vertices_are_few X Y tokens R K : NoDup tokens -> length tokens <> 1%nat -> 0 <= R ->
  (forall v, In v tokens -> is_vertex X Y tokens v /\ Z.abs (X v) <= R /\ Z.abs (Y v) <= R) ->
  K * Z.of_nat (length tokens) <= 8 * R + shortfall K.
Proof.
  intros Distinct Several Room Each.
  assert (Vertices : forall v, In v tokens -> is_vertex X Y tokens v) by apply Each.
  assert (Edge : forall v, In v tokens -> exists w, is_edge X Y tokens v w).
  { intros v V. enough (exists u, In u tokens /\ u <> v) as (u & U & Other) by now apply (edge_exists _ _ _ Vertices v u).
    destruct tokens as [|a [|b l]]; try easy. inversion Distinct as [|? ? New]; subst.
    destruct (Z.eq_dec a v) as [<-|]; [exists b|exists a]; simpl in *; intuition congruence. }
  assert (Choice : forall l, incl l tokens -> exists next, forall v, In v l -> is_edge X Y tokens v (next v)).
  { induction l as [|a l IH]; [now exists (fun v => v)|]. intros [[w W]%Edge [next Next]%IH]%incl_cons_inv.
    exists (fun v => if Z.eq_dec a v then w else next v). intros v V.
    destruct Z.eq_dec as [<-|]; [easy|]. apply Next. now destruct V. }
  destruct (Choice _ (incl_refl _)) as [next Edges].
  apply (edges_are_few (conj Vertices Edges) Distinct R Room). apply Each.
Qed.
