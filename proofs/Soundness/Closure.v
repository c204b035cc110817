(** The closure certifies: each state stands for prefixes whose rows are all right. *)
From Attest Require Export Soundness.Figures Soundness.Reachable Soundness.Viable Soundness.Memory
  Checker.Closure.
Open Scope Z_scope.

Local Notation number := Calculator.number.

Lemma gather_sound {A B} (f : A -> option (list B)) l : forall found, gather f l = Some found ->
  (forall a, In a l -> exists part, f a = Some part /\ incl part found) /\
  (forall b, In b found -> exists a part, In a l /\ f a = Some part /\ In b part).
Proof.
  induction l as [|a l IH]; intros found E; cbn in E; [now injection E as <-|].
  step E as [first|] First. step E as [rest|] Rest. injection E as <-.
  destruct (IH _ eq_refl) as [Each Only]. split.
  - intros a' [<-|(part & ? & ?)%Each]; eauto with datatypes.
  - intros b [Here|(a' & part & ? & ?)%Only]%in_app_or; [exists a, first|exists a', part]; simpl; auto.
Qed.

(** * Truth values *)

Section Truths.
  Context (s : setting) (a : arithmetic) (f : format).
  Let C := real a f.

  Definition fine (x : number) : Prop :=
    faulty x = false /\ (1 <= value x)%R /\ forall I, limit s = Some I -> (peak x < 2 ^ I)%R.

  Lemma is_fine_sound b x : is_fine b = true -> tracks s b x -> fine x.
  Proof.
    destruct b as [[u| |] [] reached]; try easy. intros One [[Fault [Low _]] Peak].
    repeat split; [exact Fault| |intros I L; now apply (Peak I L)].
    unfold is_fine, surely_at_most in One. destruct (is_below_sound (low_end u) (high_end (Point (two_to 0))))
      as [|Above]; [easy|]. cbn [high_end] in Above. rewrite real_of_two_to in Above. cbn in Above. lra.
  Qed.

  Lemma value_one : value (one C) = 1%R.
  Proof. apply Q2R_whole. Qed.

  Lemma fine_one : fine (one C).
  Proof. repeat split; [rewrite value_one; lra|intros; apply two_power_positive]. Qed.

  Lemma peak_after l x : peak (after C l x) = Rmax (peak x) (top_peak l).
  Proof. reflexivity. Qed.

  Lemma peak_health l : peak (health C l) = top_peak l.
  Proof. apply Rmax_right, (proj1 (top_peak_bounds l)). Qed.

  Lemma fine_after l x : fine (health C l) -> fine x -> fine (after C l x).
  Proof.
    intros (Faults & _ & Peaks) (Fault & Value & Peak). rewrite peak_health in Peaks.
    repeat split; [cbn in *; now rewrite Fault|exact Value|]. intros I L. apply Rmax_lub_lt; auto.
  Qed.

  Lemma all_of_next l x : all_of C (l ++ [x]) = binary C Min (all_of C l) x.
  Proof. apply fold_left_app. Qed.

  Lemma all_of_fine l : (forall x, In x l -> fine x) -> fine (all_of C l) /\ value (all_of C l) = 1%R.
  Proof.
    induction l as [|x l IH] using rev_ind; intros All; [split; [apply fine_one|apply value_one]|].
    destruct IH as [(Faults & _ & Peaks) One]; [auto with datatypes|].
    destruct (All x) as (Fault & Value & Peak); [auto with datatypes|].
    rewrite all_of_next. unfold fine. cbn. fold C. rewrite Faults, Fault, One, Rmin_left by easy.
    repeat split; [lra|]. intros I L. auto using Rmax_lub_lt, two_power_positive.
  Qed.

  Lemma all_of_member l x : In x l ->
    (peak x <= peak (all_of C l) /\ value (all_of C l) <= value x)%R /\
    (faulty (all_of C l) = false -> faulty x = false).
  Proof.
    induction l as [|y l IH] using rev_ind; [easy|]. rewrite all_of_next. cbn. fold C.
    rewrite !Bool.orb_false_r, Bool.orb_false_iff.
    generalize (Rmin_l (value (all_of C l)) (value y)), (Rmin_r (value (all_of C l)) (value y)).
    intros ? ? [[[]]%IH|[<-|[]]]%in_app_or; (split; [split; [by_maxima|lra]|tauto]).
  Qed.
End Truths.

Lemma verdict_related {A B} (rel : A -> B -> Prop) C D q wanted u v :
  related rel C D -> Forall2 rel u v -> rel (verdict C q wanted u) (verdict D q wanted v).
Proof.
  intros Related Output. destruct wanted as [l|]; [|exact (one_related _ _ _ Related)].
  assert (Forall2 rel (map (rational C) l) (map (rational D) l)) by (destruct Related; follow).
  pose proof (are_near_related _ _ _ Related). pose proof (has_class_related _ _ _ Related).
  destruct q; cbn [verdict agreement]; auto.
Qed.

Lemma health_related {A B} (rel : A -> B -> Prop) C D u v :
  related rel C D -> Forall2 rel u v -> rel (health C u) (health D v).
Proof. intros Related Numbers. apply Related; [exact Numbers|now apply one_related]. Qed.

Lemma constants_related {A B} (rel : A -> B -> Prop) C D n :
  related rel C D -> Forall2 rel (health_of_constants C n) (health_of_constants D n).
Proof.
  intros Related. apply (map_related (Forall2 rel)); [constructor|intros; now apply health_related].
  - pose proof (weight_related _ _ _ Related). follow.
  - apply (map_related _ _ _ _ _ _ (forward_related _ _ _ Related n [])). intros r r' Both.
    apply concat_related, Both.
Qed.

(** * A trial, row by row *)

Section Rows.
  Context (a : arithmetic) (f : format) (n : network) (q : question).
  Context (next : list (list nat)) (by_state : list (option (list Q))) (where_asked : asked).
  Context (Asks : automaton_of q = Some (next, by_state, where_asked)).
  Let C := real a f.

  Definition judged (x : list Z) (r : row number) : number :=
    row_is_right C (agreement C q) (Automaton next by_state) where_asked x r.

  Lemma trial_by_rows x : forallb looks_back (all_steps n) = true -> ~ In 0 x ->
    trial C n x q = after C [health C (map (weight C) (flat_map weights_of (all_steps n)))]
                      (all_of C (map (judged x) (rows_of C n x ++ forward C n []))).
  Proof.
    intros Back Tokens. rewrite <- forward_by_tokens by assumption. unfold judged.
    destruct q as [[]|[]|]; try discriminate; now injection Asks as <- <- <-.
  Qed.

  Lemma judged_blank x r : In r (forward C n []) -> judged x r = health C (numbers_of r).
  Proof.
    intros Blank%(proj1 (Forall_forall _ _) (forward_blank C n)). unfold judged, row_is_right.
    now rewrite Blank.
  Qed.

  Lemma judged_next x token y : let r := snd (next_after C n x token) in token <> 0 ->
    judged ((x ++ [token]) ++ y) r =
    after C (numbers_of r) (verdict C q
      (if is_asked where_asked ((x ++ [token]) ++ y) (length_of (x ++ [token]))
       then nth (state_after next (x ++ [token])) by_state None else None) (output_of r)).
  Proof.
    intros r Nonzero%Z.eqb_neq.
    assert (Place : Head.token r = token /\ position r = length_of x + 1) by apply stages_keep_place.
    unfold judged, row_is_right, follows, is_blank. destruct Place as [-> ->]. rewrite Nonzero.
    change 1 with (length_of [token]). rewrite <- length_of_app. unfold length_of at 2.
    rewrite Nat2Z.id, firstn_app, Nat.sub_diag, firstn_all, app_nil_r. now destruct is_asked.
  Qed.
End Rows.

Lemma rows_of_prefix {T} (C : calculator T) n x y : incl (rows_of C n x) (rows_of C n (x ++ y)).
Proof. unfold rows_of. rewrite input_rows_app, scan_app. auto with datatypes. Qed.

(** * The search *)

Section Search.
  Context (s : setting) (a : arithmetic) (f : format) (Covers : covers s a f).
  Context (n : network) (p : promise) (q : question).
  Context (next : list (list nat)) (by_state : list (option (list Q))) (where_asked : asked).
  Let timed := is_timed n p where_asked.
  Context (is_viable : Z -> nat -> bool) (Viable : viable p timed = Some is_viable).
  Context (Back : forallb looks_back (all_steps n) = true).
  Let C := real a f.
  Let E := enclosing s.
  Let Related : related (tracks s) E C := enclosing_related s a f Covers.
  Local Notation judge := (judged a f q next by_state where_asked).
  Local Notation one_move := (move E n p q next by_state where_asked timed is_viable (advance E n)).
  Local Notation all_moves := (moves E n p q next by_state where_asked timed is_viable (advance E n)).

  Definition is_short (x : list Z) : Prop := is_last (input_length p) (length_of x) = false.

  Record stands_for (now : state) (x : list Z) : Prop := {
    is_admitted : admitted p 0 x;
    has_no_blank : ~ In 0 x;
    knows_clock : timed = true -> clock now = length_of x;
    knows_task : task_state now = state_after next x;
    knows_promise : promise_state now = state_after (transitions p) x;
    knows_past : is_short x -> remember_all s a f n (all_steps n) (memories now) (memories_of C n x);
    rows_are_fine : forall y r, promised p (x ++ y) -> In r (rows_of C n x) -> fine s (judge (x ++ y) r) }.

  Definition is_large (x : number) : Prop := forall I, limit s = Some I -> (2 ^ I <= 2 * peak x)%R.

  Definition some_row_is_large : Prop :=
    exists x r, promised p x /\ In r (rows_of C n x) /\ is_large (health C (numbers_of r)).

  Lemma promised_is x :
    promised p x <-> has_length p x /\ admitted p 0 x /\ accepts p (state_after (transitions p) x) = true.
  Proof. apply promised_means; apply (viable_is_plain _ _ _ Viable). Qed.

  Lemma prefix_before x token : is_prefix p (x ++ [token]) ->
    is_prefix p x /\ is_short x /\ In token (tokens_at p (length_of x + 1)).
  Proof.
    intros [y Promised]. rewrite <- app_assoc in Promised. split; [eexists; eassumption|].
    apply promised_is in Promised as (Length & [_ [Allowed _]]%admitted_app & _). split; [|exact Allowed].
    unfold is_short, is_last, has_length in *. destruct (input_length p); [|reflexivity].
    rewrite !length_of_app in Length. change (length_of [token]) with 1 in Length.
    generalize (length_of_nonnegative y). lia.
  Qed.

  Lemma same_tokens time x : (timed = true -> time = length_of x) ->
    tokens_at p (time + 1) = tokens_at p (length_of x + 1).
  Proof.
    unfold timed, is_timed, is_uniform, tokens_at. intros Clock.
    destruct (allowed p) as [|? [|]]; try reflexivity; rewrite Clock; now rewrite ?Bool.orb_true_r.
  Qed.

  Lemma tick_sound time x token :
    (timed = true -> time = length_of x) -> timed = true -> tick timed time = length_of (x ++ [token]).
  Proof. intros Clock Timed. unfold tick. now rewrite Timed, length_of_app, Clock. Qed.

  Lemma viable_next time x token :
    (timed = true -> time = length_of x) -> admitted p 0 x -> is_short x ->
    In token (tokens_at p (length_of x + 1)) ->
    is_viable (tick timed time) (next_state (transitions p) (state_after (transitions p) x) token) = true
    <-> is_prefix p (x ++ [token]).
  Proof.
    intros Clock Permitted Short Allowed.
    rewrite <- (viable_sound p _ _ _ _ Viable (tick_sound _ _ token Clock)).
    - now rewrite state_after_app.
    - now apply admitted_app.
    - unfold is_short, is_last in Short. destruct (input_length p); [|now destruct x].
      rewrite length_of_app. change (length_of [token]) with 1. lia.
  Qed.

  Lemma asked_sound time x y : (timed = true -> time = length_of x) -> promised p (x ++ y) ->
    is_asked where_asked (x ++ y) (length_of x) = true ->
    may_be_asked p where_asked timed time (state_after (transitions p) x) = true.
  Proof.
    intros Clock (Length & _ & Accepted)%promised_is. unfold may_be_asked, is_full, has_length in *.
    unfold timed, is_timed in *. destruct where_asked; [easy| |]; cbn [is_asked].
    - intros Last%Z.eqb_eq. destruct (input_length p); rewrite ?Bool.orb_true_r in *.
      + rewrite Clock by easy. lia.
      + destruct y as [|b y]; [now rewrite app_nil_r in Accepted|].
        rewrite length_of_app, length_of_cons in Last. generalize (length_of_nonnegative y). lia.
    - now rewrite Clock by apply Bool.orb_true_r.
  Qed.

  Lemma next_tracked now x token : stands_for now x -> is_short x ->
    let found := advance E n (memories now) (Row token (clock now + 1) []) in
    remember_all s a f n (all_steps n) (fst found) (memories_of C n (x ++ [token])) /\
    Forall2 (Forall2 (tracks s)) (vectors (snd found)) (vectors (snd (next_after C n x token))).
  Proof.
    intros Stands Short. rewrite memories_of_next.
    edestruct (advance_tracks s a f Covers n timed) as (Memories & _ & _ & Vectors);
      [| | |exact (conj Memories Vectors)].
    - unfold timed, is_timed. now intros ->.
    - now apply Stands.
    - repeat split; [|constructor]. intros Timed. cbn. now rewrite (knows_clock _ _ Stands).
  Qed.

  Lemma move_sound now x token found :
    stands_for now x -> is_short x -> In token (tokens_at p (length_of x + 1)) ->
    one_move now token = Some found ->
    (found = [] /\ ~ is_prefix p (x ++ [token])) \/
    exists later mark, found = [(later, mark)] /\ stands_for later (x ++ [token]) /\
                       (mark = true -> some_row_is_large).
  Proof.
    intros Stands Short Allowed. destruct (next_tracked _ _ token Stands Short) as [Memories Vectors].
    destruct Stands as [Permitted NoBlank Clock Task Promise _ Fine].
    pose proof (viable_next _ _ _ Clock Permitted Short Allowed) as Prefix.
    pose proof (tick_sound _ _ token Clock) as Tick.
    unfold move. rewrite Task, Promise. destruct (Z.eqb_spec token 0) as [|Nonzero]; [discriminate|].
    destruct is_viable; [|intros [= <-]; left; now rewrite <- Prefix].
    assert (Next : forall table, next_state table (state_after table x) token = state_after table (x ++ [token]))
      by (intros; now rewrite state_after_app).
    rewrite !Next. destruct advance as [ms r]. cbn [fst snd] in *.
    assert (Health := health_related _ _ _ _ _ Related (concat_related _ _ _ Vectors)).
    assert (Verdict := fun wanted => verdict_related _ _ _ q wanted _ _ Related
                                       (last_related _ _ _ _ _ Vectors (Forall2_nil _))).
    intros Found. step Found as [] Checks. injection Found as <-. apply both in Checks as [Healthy Right].
    right. do 2 eexists. split; [reflexivity|]. split; [split; cbn [clock memories]; try easy|].
    - now apply admitted_app.
    - rewrite in_app_iff. simpl. tauto.
    - unfold is_short, is_last, is_full. intros StillShort.
      replace (match input_length p with Some _ => _ | None => _ end) with false;
        [rewrite <- (proj1 Covers); now apply shrink_all_sound|].
      destruct (input_length p); [|easy]. destruct timed; [rewrite Tick by easy; lia|easy].
    - intros y own Promised. rewrite rows_of_next. intros [Earlier|[<-|[]]]%in_app_or.
      + rewrite <- app_assoc in *. now apply Fine.
      + unfold C. rewrite judged_next by assumption. apply fine_after; [now apply (is_fine_sound _ _ _ Healthy)|].
        destruct is_asked eqn:Asked; [|apply fine_one]. rewrite (asked_sound _ _ _ Tick Promised Asked) in Right.
        apply (is_fine_sound _ _ _ Right), Verdict.
    - intros Reaches. destruct (proj1 Prefix eq_refl) as [y Promised].
      exists ((x ++ [token]) ++ y), (snd (next_after C n x token)). split; [exact Promised|]. split.
      + apply rows_of_prefix. rewrite rows_of_next. auto with datatypes.
      + intros I L. now apply (proj2 Health I L).
  Qed.

  Lemma same_state_sound u v x : same_state u v = true -> stands_for u x -> stands_for v x.
  Proof.
    intros [[[Clock%Z.eqb_eq Task%Nat.eqb_eq]%both Promise%Nat.eqb_eq]%both Memories]%both [].
    split; rewrite <- ?Clock, <- ?Task, <- ?Promise; eauto using same_memories_sound.
  Qed.

  Lemma search_sound reached :
    explore hash_state same_state all_moves (input_length p) (State (first_memories E n) O O 0) = Some reached ->
    (forall x, promised p x -> exists now, stands_for now x) /\ (reached = true -> some_row_is_large).
  Proof.
    intros Found.
    apply (explore_sound _ _ _ _ (is_prefix p) stands_for some_row_is_large) in Found as [All Marked].
    - split; [|exact Marked]. intros x Promised. apply All. exists []. now rewrite app_nil_r.
    - now intros x token (? & ? & _)%prefix_before.
    - exact same_state_sound.
    - intros now x token found [Each _]%gather_sound Stands Prefix.
      destruct (prefix_before _ _ Prefix) as (_ & Short & Allowed).
      rewrite (same_tokens _ _ (knows_clock _ _ Stands)) in Each.
      destruct (Each _ Allowed) as (part & Move & Kept).
      destruct (move_sound _ _ _ _ Stands Short Allowed Move) as [[]|(later & mark & -> & Later & _)]; [easy|].
      exists (later, mark). auto with datatypes.
    - intros now x found step [_ Only]%gather_sound Stands Short (token & part & Allowed & Move & Member)%Only.
      rewrite (same_tokens _ _ (knows_clock _ _ Stands)) in Allowed.
      destruct (move_sound _ _ _ _ Stands Short Allowed Move) as [[-> _]|(later & mark & -> & Later & Mark)];
        [easy|]. destruct Member as [<-|[]]. eauto.
    - split; try easy. intros _. now apply first_memories_sound.
  Qed.

  Lemma can_begin_sound : can_begin p timed is_viable = true -> exists x, promised p x.
  Proof.
    intros [Short%Bool.negb_true_iff (token & Allowed & Goes)%existsb_exists]%both.
    apply (viable_next 0 [] token) in Goes as [y Promised]; try easy. eauto.
  Qed.

  Context (Asks : automaton_of q = Some (next, by_state, where_asked)).

  Lemma trial_is_fine now x : stands_for now x -> promised p x ->
    (forall c, In c (health_of_constants C n) -> fine s c) ->
    is_true (trial C n x q) /\ fine s (trial C n x q).
  Proof.
    intros Stands Promised Constants. unfold C. rewrite (trial_by_rows _ _ _ _ _ _ _ Asks _ Back) by apply Stands.
    fold C. set (rows := map (judge x) _). destruct (all_of_fine s a f rows) as [Rows One].
    { intros ? (r & <- & [Token|Blank]%in_app_or)%in_map_iff.
      - generalize (rows_are_fine _ _ Stands [] r). rewrite app_nil_r. auto.
      - rewrite (judged_blank _ _ _ _ _ _ _ _ _ Blank). apply Constants. right. now do 2 apply in_map. }
    enough (Fine : fine s (after C [health C (map (weight C) (flat_map weights_of (all_steps n)))] (all_of C rows))).
    { split; [split; [apply Fine|exact One]|exact Fine]. }
    apply fine_after; [|exact Rows]. destruct (Constants _ (or_introl eq_refl)) as (Fault & _ & Peak).
    revert Fault Peak. generalize (health C (map (weight C) (flat_map weights_of (all_steps n)))).
    intros c Fault Peak. repeat split; [cbn; now rewrite Fault|apply (fine_one s a f)|].
    intros I L. cbn. auto using Rmax_lub_lt, two_power_positive.
  Qed.

  Lemma trial_is_large x c : ~ In 0 x ->
    In c (health_of_constants C n) \/ (exists r, In r (rows_of C n x) /\ c = health C (numbers_of r)) ->
    (peak c <= peak (trial C n x q))%R.
  Proof.
    intros Tokens Member. unfold C. rewrite (trial_by_rows _ _ _ _ _ _ _ Asks _ Back Tokens), peak_after.
    fold C. set (rows := _ ++ _).
    assert (Row : forall r, In r rows -> (peak (health C (numbers_of r)) <= peak (all_of C (map (judge x) rows)))%R).
    { intros r Own%(in_map (judge x))%(all_of_member a f). eapply Rle_trans; [|apply Own].
      unfold C. rewrite peak_health. apply Rmax_r. }
    destruct Member as [[<-|(? & <- & (r & <- & Blank)%in_map_iff)%in_map_iff]|(r & Token & ->)].
    - eapply Rle_trans; [|apply Rmax_r]. apply Rmax_l.
    - eapply Rle_trans; [|apply Rmax_l]. apply Row, in_or_app. now right.
    - eapply Rle_trans; [|apply Rmax_l]. apply Row, in_or_app. now left.
  Qed.
End Search.

Lemma Forall2_member {A B} (rel : A -> B -> Prop) l m : Forall2 rel l m ->
  (forall a, In a l -> exists b, In b m /\ rel a b) /\ (forall b, In b m -> exists a, In a l /\ rel a b).
Proof.
  induction 1 as [|? ? ? ? ? _ [Left Right]]; [easy|].
  split; [intros ? [<-|(? & ? & ?)%Left]|intros ? [<-|(? & ? & ?)%Right]]; simpl; eauto.
Qed.

Theorem by_closure {n t} : certifies n t (closure n t).
Proof.
  intros s a f reached Covers H. destruct t as [p q|]; [|discriminate]. unfold closure in H.
  step H as [[[next by_state] where_asked]|] Asks. step H as [is_viable|] Viable.
  step H as [] Applies. step H as [] Constants. step H as [marked|] Found. apply same_some in H as <-.
  apply both in Applies as [[Back Begins]%both _]. rewrite all_true in Constants.
  apply (search_sound s a f Covers _ _ _ _ _ _ _ Viable Back) in Found as [Covered Marked].
  apply (can_begin_sound _ _ _ _ Viable) in Begins as [some Some].
  destruct (Forall2_member _ _ _ (constants_related _ _ _ n (enclosing_related s a f Covers))) as [Real Enclosed].
  assert (Fine : forall x, promised p x -> is_true (trial (real a f) n x q) /\ fine s (trial (real a f) n x q)).
  { intros x Promised. destruct (Covered x Promised) as [now Stands].
    eapply trial_is_fine; try eassumption. intros c (b & Member & Tracks)%Enclosed. eauto using is_fine_sound. }
  assert (Large : forall x c, promised p x ->
    In c (health_of_constants (real a f) n) \/
    (exists r, In r (rows_of (real a f) n x) /\ c = health (real a f) (numbers_of r)) ->
    (peak c <= peak (trial (real a f) n x q))%R).
  { intros x c [now Stands]%Covered. exact (trial_is_large a f n q _ _ _ Back Asks x c (has_no_blank _ _ _ _ _ _ _ _ _ _ _ Stands)). }
  split; [split; [now exists some, q|]|intros I L; split].
  - intros x ? [-> Promised]. now apply Fine.
  - intros x ? [-> Promised]. now apply Fine.
  - intros [(x & r & Promised & Member & Reaches)%Marked|(b & (c & Member & Tracks)%Real & Reaches)%existsb_exists]
      %Bool.orb_true_iff.
    + exists x, q. split; [easy|]. specialize (Reaches I L).
      generalize (Large x _ Promised (or_intror (ex_intro _ r (conj Member eq_refl)))). lra.
    + exists some, q. split; [easy|]. apply (proj2 Tracks I L) in Reaches.
      generalize (Large some c Some (or_introl Member)). lra.
Qed.
