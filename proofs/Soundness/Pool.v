(** What a pool stands for, and that its sums and means enclose those of the list. *)
From Coq Require Export Permutation.
From Flocq Require Import Core.
From Attest Require Soundness.Number Soundness.ExpSum.
From Attest Require Export Soundness.Calculator Soundness.RelatedRuns Checker.Pool.
From Attest Require Export Soundness.OrderFree Soundness.TopCells.
Open Scope R_scope.

Definition is_group {A B} (rel : A -> B -> Prop) (g : bracket * A) (part : list B) : Prop :=
  part <> [] /\ within (fst g) (INR (length part)) /\ forall b, In b part -> rel (snd g) b.

Inductive pooled {A B} (rel : A -> B -> Prop) : pool A -> list B -> Prop :=
| no_group : pooled rel [] []
| one_more_group g groups part rest l :
    is_group rel g part -> pooled rel groups rest -> Permutation l (part ++ rest) ->
    pooled rel (g :: groups) l.

(** Each member of either list is related to some member of the other. *)
Definition covering {A B} (rel : A -> B -> Prop) (l : list A) (m : list B) : Prop :=
  (forall a, In a l -> exists b, In b m /\ rel a b) /\
  (forall b, In b m -> exists a, In a l /\ rel a b).

Lemma covering_map {A B A' B'} (rel : A -> B -> Prop) (rel' : A' -> B' -> Prop) f g l m :
  covering rel l m -> (forall a b, rel a b -> rel' (f a) (g b)) -> covering rel' (map f l) (map g m).
Proof.
  intros [Left Right] Each. split.
  - intros ? (a & <- & (b & ? & ?)%Left)%in_map_iff. eauto using in_map.
  - intros ? (b & <- & (a & ? & ?)%Right)%in_map_iff. eauto using in_map.
Qed.

Lemma covering_app {A B} (rel : A -> B -> Prop) l m l' m' :
  covering rel l m -> covering rel l' m' -> covering rel (l ++ l') (m ++ m').
Proof.
  intros [Left Right] [Left' Right']. split.
  - intros a [(b & ? & ?)%Left|(b & ? & ?)%Left']%in_app_or; eauto using in_or_app.
  - intros b [(a & ? & ?)%Right|(a & ? & ?)%Right']%in_app_or; eauto using in_or_app.
Qed.

Lemma covering_one {A B} (rel : A -> B -> Prop) a b : rel a b -> covering rel [a] [b].
Proof. split; intros ? [<-|[]]; eauto using in_eq. Qed.

Lemma real_of_whole k : real_of (exact_whole k) = IZR k.
Proof. unfold exact_whole. now rewrite real_of_Q, Q2R_whole. Qed.

Lemma flat_map_apart {A B} (f g : A -> list B) l :
  Permutation (flat_map (fun a => f a ++ g a) l) (flat_map f l ++ flat_map g l).
Proof.
  induction l as [|a l IH]; [easy|]. cbn [flat_map]. rewrite IH, <- !app_assoc.
  apply Permutation_app_head, Permutation_app_swap_app.
Qed.

Section Pooled.
  Context {A B : Type} (rel : A -> B -> Prop).

  Lemma pooled_permutation groups l m : Permutation m l -> pooled rel groups l -> pooled rel groups m.
  Proof.
    intros Same Pooled. destruct Pooled.
    - apply Permutation_sym, Permutation_nil in Same as ->. constructor.
    - econstructor; eauto using Permutation_trans.
  Qed.

  Lemma pooled_group g part : is_group rel g part -> pooled rel [g] part.
  Proof. intros Group. econstructor; [exact Group|constructor|now rewrite app_nil_r]. Qed.

  Lemma pooled_single a b : rel a b -> pooled rel [single a] [b].
  Proof.
    intros Related. apply pooled_group. split; [easy|split; [|now intros ? [<-|[]]]].
    apply within_point. now rewrite real_of_whole.
  Qed.

  Lemma pooled_app groups l others m :
    pooled rel groups l -> pooled rel others m -> pooled rel (groups ++ others) (l ++ m).
  Proof.
    induction 1 as [|g groups part rest l Group _ IH Same]; [easy|]. intros Others%IH.
    econstructor; [exact Group|exact Others|now rewrite Same, app_assoc].
  Qed.

  Lemma pooled_covering groups l : pooled rel groups l -> covering rel (members groups) l.
  Proof.
    induction 1 as [|g groups part rest l (Some_member & _ & Each) _ [Left Right] Same]; [easy|].
    split.
    - intros a [<-|(b & ? & ?)%Left]; [destruct part as [|b part]; [easy|]|];
        exists b; rewrite Same; auto with datatypes.
    - intros b. rewrite Same. intros [Member|(a & ? & ?)%Right]%in_app_or;
        [exists (snd g)|exists a]; simpl; auto.
  Qed.

  Lemma pooled_map {A' B'} (rel' : A' -> B' -> Prop) f g groups l : pooled rel groups l ->
    (forall a b, In a (members groups) -> In b l -> rel a b -> rel' (f a) (g b)) ->
    pooled rel' (map_pool f groups) (map g l).
  Proof.
    induction 1 as [|first groups part rest l (Some_member & Count & Each) _ IH Same];
      intros Kept; [constructor|].
    apply one_more_group with (map g part) (map g rest); [| |now rewrite Same, map_app].
    - split; [now destruct part|split; [now rewrite map_length|]].
      intros ? (b & <- & Member)%in_map_iff. apply Kept; [now left|rewrite Same|]; auto with datatypes.
    - apply IH. intros a b ? ?. apply Kept; [now right|rewrite Same; auto with datatypes].
  Qed.

  Lemma pooled_try {A'} (rel' : A' -> B -> Prop) f groups l : pooled rel groups l ->
    (forall a a' b, rel a b -> f a = Some a' -> rel' a' b) ->
    forall found, try_pool f groups = Some found -> pooled rel' found l.
  Proof.
    intros Pooled Kept. unfold try_pool.
    induction Pooled as [|g groups part rest l (Some_member & Count & Each) _ IH Same];
      cbn [every_one]; intros found Found; [injection Found as <-; constructor|].
    destruct (f (snd g)) eqn:First; [|easy]. step Found as [others|] Others. injection Found as <-.
    econstructor; [|now apply IH|exact Same]. split; [easy|split; eauto].
  Qed.
End Pooled.

Section Sums.
  Context (s : setting).
  Let bits := Zpos (setting_bits s).

  Lemma pooled_prefixed {A B} (rel : A -> B -> Prop) g part ends tails :
    is_group rel g part -> pooled (Forall2 rel) ends tails ->
    pooled (Forall2 rel) (map (fun e => (product_of_two bits (fst g) (fst e), snd g :: snd e)) ends)
      (flat_map (fun b => map (cons b) tails) part).
  Proof.
    intros (Some_member & Count & Each).
    induction 1 as [|e ends some rest tails (Some_tail & Count' & Each') _ IH Same].
    - replace (flat_map _ part) with (@nil (list B)) by (clear; now induction part). constructor.
    - econstructor; [|exact IH|].
      + instantiate (1 := flat_map (fun b => map (cons b) some) part).
        split; [now destruct part, some|split].
        * replace (length _) with (length part * length some)%nat.
          { rewrite mult_INR. now apply product_of_two_sound. }
          clear. induction part; simpl; now rewrite ?app_length, ?map_length, ?IHpart.
        * intros ? (b & ? & (tail & <- & ?)%in_map_iff)%in_flat_map. constructor; auto.
      + rewrite <- flat_map_apart. clear - Same. induction part; [easy|]. cbn [flat_map].
        apply Permutation_app; [now rewrite Same, map_app|easy].
  Qed.

  Lemma pool_tuples_sound {A B} (rel : A -> B -> Prop) size groups l :
    pooled rel groups l -> pooled (Forall2 rel) (pool_tuples s size groups) (tuples size l).
  Proof.
    intros Pooled. induction size as [|size Ends]; [now apply pooled_single|].
    cbn [pool_tuples tuples]. revert Ends. generalize (pool_tuples s size groups), (tuples size l).
    intros ends tails Ends. induction Pooled as [|g groups part rest l Group _ IH Same]; [constructor|].
    eapply pooled_permutation; [now rewrite Same, flat_map_app|].
    apply pooled_app; [now apply pooled_prefixed|easy].
  Qed.

  (** A group adds its count times its average, which lies where its members do. *)
  Lemma sum_over_sound {A B} (rel : A -> B -> Prop) f g groups l : pooled rel groups l ->
    (forall a b, rel a b -> within (f a) (g b)) -> within (sum_over s f groups) (sum g l).
  Proof.
    intros Pooled Within.
    induction Pooled as [|first groups part rest l (Some_member & Count & Each) _ IH Same];
      [apply within_zero|].
    rewrite (sum_in_any_order _ _ _ Same), sum_app. apply sum_of_sound; [|exact IH].
    assert (Size : 0 < INR (length part)) by (apply lt_0_INR; destruct part; simpl; easy || lia).
    replace (sum g part) with (INR (length part) * (sum g part / INR (length part))) by (field; lra).
    apply product_of_two_sound; [easy|].
    split; apply (Rmult_le_reg_l _ _ _ Size); field_simplify (INR (length part) * (sum g part / INR (length part)));
      try lra; rewrite INR_IZR_INZ, <- sum_constant; apply sum_le; intros b Member;
      now apply Within, Each.
  Qed.

  (** * Faults and peaks *)

  Lemma largest_peak_below l bound :
    0 < bound -> (forall x, In x l -> peak x < bound) -> largest_peak l < bound.
  Proof.
    intros Positive. induction l as [|x l IH]; [easy|]. intros Each.
    apply Rmax_lub_lt; [|apply IH]; auto with datatypes.
  Qed.

  Lemma over_any operands numbers I : limit s = Some I ->
    (forall x, In x numbers -> exists b, In b operands /\ tracks s b x) ->
    existsb over operands = false -> largest_peak numbers < 2 ^ I.
  Proof.
    intros Limit Tracked None_over. apply largest_peak_below; [apply two_power_positive|].
    intros x (b & Member & _ & Peak)%Tracked. apply (Peak I Limit), Bool.not_true_is_false.
    intros Over. rewrite (proj2 (existsb_exists _ _)) in None_over; [easy|now exists b].
  Qed.

  Lemma after_all_fields l b :
    over (after_all l b) = existsb over l || over b /\
    reaches (after_all l b) = existsb reaches l || reaches b /\
    match enclosed (after_all l b) with
    | Known a => enclosed b = Known a /\ forall c, In c l -> exists a, enclosed c = Known a
    | Faulty => enclosed b = Faulty \/ exists c, In c l /\ enclosed c = Faulty
    | Unknown => True
    end.
  Proof.
    induction l as [|c l (Over & Reaches & Enclosed)]; cbn [after_all fold_right existsb].
    - destruct (enclosed b); intuition easy.
    - fold (after_all l b). cbn [then_number joint over reaches enclosed]. rewrite Over, Reaches.
      split; [now destruct (over c)|split; [now destruct (reaches c)|]].
      destruct (enclosed c) eqn:First, (enclosed (after_all l b)); try easy;
        try (right; exists c; now split; [left|]); try (destruct Enclosed as [|(d & ? & ?)]; eauto using in_cons).
      split; [easy|]. intros d [<-|Member]; [eauto|now apply Enclosed].
  Qed.

  Lemma after_covering operands numbers b x : covering (tracks s) operands numbers -> tracks s b x ->
    tracks s (after_all operands b) (from (x :: numbers) (value x) false).
  Proof.
    intros [Left Right] [Value Peak]. destruct (after_all_fields operands b) as (Over & Reaches & Enclosed).
    split; cbn [from value faulty peak existsb map fold_right].
    - rewrite Bool.orb_false_r. destruct (enclosed (after_all operands b)); [| |easy].
      + destruct Enclosed as [Known_b Known_all]. rewrite Known_b in Value. destruct Value as [-> Value].
        split; [|easy]. apply Bool.not_true_is_false.
        intros (y & (c & (a' & Known_c)%Known_all & Y & _)%Right & Fault)%existsb_exists.
        rewrite Known_c in Y. destruct Y. congruence.
      + apply Bool.orb_true_iff. destruct Enclosed as [Fault|(c & (y & ? & Y & _)%Left & Fault)];
          rewrite Fault in *; [now left|right]. apply existsb_exists. now exists y.
    - fold (largest_peak numbers). rewrite Over, Reaches, !(Bool.orb_comm (existsb _ _)).
      apply bounds_both; [easy|]. intros I Limit. split; [now apply over_any|].
      intros (c & (y & Member%largest_peak_bounds & _ & Y)%Left & Reached)%existsb_exists.
      apply (Y I Limit) in Reached. lra.
  Qed.

  Lemma made_from_sound operands numbers r x : covering (tracks s) operands numbers ->
    (forall a, r = Some a -> within a x) -> tracks s (made_from operands r) (from numbers x false).
  Proof.
    intros Covering Within. replace (from _ _ _) with (from (exactly x :: numbers) x false).
    - apply (after_covering _ _ _ (exactly x) Covering), fresh_tracks. destruct r; cbn; auto.
    - unfold from. f_equal. apply Rmax_right, (proj1 (largest_peak_bounds numbers)).
  Qed.

  Lemma unknown_tracks x : tracks s unknown x.
  Proof. easy. Qed.

  Lemma merged_sound l b x : In b l -> tracks s b x -> tracks s (merged l) x.
  Proof.
    induction l as [|c [|d l] IH]; [easy|now intros [<-|[]]|]. intros Member Tracks.
    change (merged (c :: d :: l)) with
      (Estimate (either (enclosed c) (enclosed (merged (d :: l)))) (over c || over (merged (d :: l))) false).
    assert (Either : tracks s c x \/ tracks s (merged (d :: l)) x) by (destruct Member as [<-|]; auto).
    revert Either. generalize (merged (d :: l)). clear. intros others Either. split; cbn [enclosed over reaches].
    - destruct Either as [[Value _]|[Value _]], (enclosed c), (enclosed others); try easy;
        destruct Value; split; auto using hull_left, hull_right.
    - intros I Limit. split; [|easy]. intros []%Bool.orb_false_iff.
      destruct Either as [[_ Peak]|[_ Peak]]; now apply (Peak I Limit).
  Qed.

  Lemma pooled_brackets groups l found : pooled (tracks s) groups l ->
    try_pool bracket_of groups = Some found -> pooled (fun a x => within a (value x)) found l.
  Proof.
    intros Pooled. apply (pooled_try _ _ _ _ _ Pooled). intros b a x Tracks Known_b.
    now apply (bracket_of_sound _ _ _ _ Tracks).
  Qed.

  Lemma pool_sum_sound a f groups l :
    pooled (tracks s) groups l -> tracks s (pool_sum s groups) (exact_sum (real a f) l).
  Proof.
    intros Pooled. rewrite exact_sum_fields, <- (Bool.orb_false_r (existsb _ _)).
    apply made_from_sound; [now apply pooled_covering|].
    destruct try_pool eqn:Found; intros ? [= <-].
    now apply (sum_over_sound _ _ _ _ _ (pooled_brackets _ _ _ Pooled Found)).
  Qed.

  (** Once some member of a fold holds the top, so does the fold. *)
  Lemma most_of_all_sound top first rest :
    (forall a, In a (first :: rest) -> exists x, within a x /\ x <= top) ->
    let all := fold_right most_of first rest in
    (exists x, within all x /\ x <= top) /\ forall a, In a (first :: rest) -> within a top -> within all top.
  Proof.
    induction rest as [|b rest IH]; intros Below; cbn [fold_right].
    { split; [auto using in_eq|now intros ? [<-|[]]]. }
    destruct IH as [(x & X & X_below) Holds]; [intros a [|]; apply Below; simpl; auto|].
    destruct (Below b) as (y & Y & Y_below); [simpl; auto|]. split.
    - exists (Rmax y x). auto using most_of_sound, Rmax_lub.
    - intros a Member Top. assert (Place : a = b \/ In a (first :: rest)) by (simpl in *; intuition).
      destruct Place as [->|Other].
      + rewrite <- (Rmax_left top x) by easy. now apply most_of_sound.
      + rewrite <- (Rmax_right y top) by easy. eauto using most_of_sound.
  Qed.

  Lemma pool_top_sound groups l top : pooled (tracks s) groups l -> is_top l top ->
    tracks s (pool_top groups) (from l top false).
  Proof.
    intros Pooled [(x & Member & <-) Greatest]. apply made_from_sound; [now apply pooled_covering|].
    destruct try_pool as [found|] eqn:Found; [|easy]. cbn [option_map].
    destruct (pooled_covering _ _ _ (pooled_brackets _ _ _ Pooled Found)) as [Left Right].
    destruct (members found) as [|first rest]; intros ? [= <-].
    destruct (Right x Member) as (a & ? & ?). apply (most_of_all_sound (value x)) with a; [|easy..].
    intros b (y & ? & ?)%Left. eauto.
  Qed.
End Sums.

Section Means.
  Context (s : setting) (f : format) (Covered : covers s Stored f).
  Context {A : Type} (score value : A -> R).
  Let C := enclosing s.

  Definition cell_within (c : bracket * bracket) (a : A) : Prop :=
    within (fst c) (score a) /\ within (snd c) (value a).

  Lemma pool_mean_sound groups cells mean : pooled cell_within groups cells ->
    pool_mean s C groups = Some mean -> cells <> [] -> within mean (softmax_mean score value cells).
  Proof.
    intros Pooled Found Some_cell. unfold pool_mean in Found. destruct leader as [index top].
    revert Found. generalize (low_end (nth index (map snd (members groups)) (Point exact_zero))).
    intros centre Found. step Found as [terms|] Terms. step Found as [[|]|] Nonzero.
    apply same_some in Found as <-. set (weight c := exp (score c - real_of top)).
    apply (pooled_try _ (fun term c => within (fst term) (weight c) /\
      within (snd term) (weight c * (value c - real_of centre))) _ _ _ Pooled) in Terms.
    - rewrite (mean_about _ _ (real_of centre) (real_of top)) by easy.
      apply sum_of_sound, quotient_of_sound; auto using within_itself;
        apply (sum_over_sound _ _ _ _ _ _ Terms); now intros ? ? [].
    - intros g term c [Score Value] Term. step Term as [w|] Weight. injection Term as <-.
      apply (bracket_of_sound s _ (unary (real Stored f) Exp (exactly (score c - real_of top))))
        in Weight as [_ Weight].
      + split; [easy|]. apply product_of_two_sound, difference_of_sound; auto using within_itself.
      + apply (enclosing_related _ _ _ Covered), fresh_tracks.
        split; [easy|]. apply difference_of_sound; auto using within_itself.
  Qed.

  Lemma as_rational_sound a q x : as_rational a = Some q -> within a x -> x = Q2R q.
  Proof. destruct a; intros [= <-] ->%within_point. now rewrite to_Q_sound. Qed.

  Lemma side_of_mean_sound groups cells t side : pooled cell_within groups cells -> cells <> [] ->
    side_of_mean s groups t = Some side -> Rcompare (softmax_mean score value cells) (Q2R t) = side.
  Proof.
    intros Pooled Total%(total_is_positive score) Found. unfold side_of_mean in Found.
    step Found as [terms|] Terms.
    apply (Soundness.ExpSum.exp_sum_sign_sound _ (Soundness.Number.working_bits_sound _)) in Found as <-.
    rewrite <- Soundness.Number.Rcompare_difference, <- (Soundness.ExpSum.Rcompare_scaled _ _ Total). f_equal.
    transitivity (sum (fun c => value c * exp (score c) + - Q2R t * exp (score c)) cells).
    { rewrite Soundness.Basics.sum_plus, sum_scale. unfold softmax_mean. field. lra. }
    clear Total. revert terms Terms.
    induction Pooled as [|g groups part rest l (_ & Count & Each) _ IH Same]; cbn [every_one];
      intros terms Terms; [now injection Terms as <-|].
    destruct (as_rational (fst g)) as [count|] eqn:N; [|easy].
    destruct (as_rational (fst (snd g))) as [x|] eqn:X; [|easy].
    destruct (as_rational (snd (snd g))) as [v|] eqn:V; [|easy].
    step Terms as [others|] Others. injection Terms as <-.
    rewrite (sum_in_any_order _ _ _ Same), sum_app, (IH _ eq_refl). apply Rplus_eq_compat_r.
    rewrite (sum_ext _ (fun _ => (Q2R v - Q2R t) * exp (Q2R x))).
    - rewrite sum_constant, <- INR_IZR_INZ, (as_rational_sound _ _ _ N Count).
      cbn [fst snd]. rewrite Q2R_mult, Q2R_minus. ring.
    - intros c [->%(as_rational_sound _ _ _ X) ->%(as_rational_sound _ _ _ V)]%Each. ring.
  Qed.

  Lemma stored_mean_sound groups cells r : pooled cell_within groups cells -> cells <> [] ->
    stored_mean s C groups = Some r -> within r (round_to f (softmax_mean score value cells)).
  Proof.
    intros Pooled Some_cell Found. unfold stored_mean in Found. step Found as [mean|] Mean.
    apply (pool_mean_sound _ _ _ Pooled) in Mean; [|easy]. destruct Covered as [_ Included].
    pose proof (fun r => round_bracket_sound (Zpos (setting_bits s)) Stored _ _ _ _ r Included Mean) as Plain.
    unfold stored_bracket in Found. destruct round_bracket as [[|]|]; [now apply Plain| |easy].
    destruct (setting_formats s) as [only|]; [|now apply Plain]. cbn in Included. subst only.
    destruct break_tie eqn:Tie; [|now apply Plain]. injection Found as <-. apply within_point.
    revert Tie. apply break_tie_sound; [exact Mean|]. intros t side. now apply side_of_mean_sound.
  Qed.
End Means.

Lemma every_one_known s operands numbers found : covering (tracks s) operands numbers ->
  every_one bracket_of operands = Some found -> existsb faulty numbers = false.
Proof.
  intros [_ Right] Found. apply Bool.not_true_is_false.
  intros (x & (b & Member & Tracks)%Right & Fault)%existsb_exists. clear Right. revert found Found.
  induction operands as [|c operands IH]; [easy|]. cbn [every_one]. intros found Found.
  step Found as [a|] First. step Found as [rest|] Rest. destruct Member as [->|]; [|eauto].
  destruct (bracket_of_sound _ _ _ _ Tracks First). congruence.
Qed.

Lemma stored_as_sound s f operands numbers r x : covers s Stored f ->
  covering (tracks s) operands numbers -> (forall a, r = Some a -> within a (round_to f x)) ->
  tracks s (stored_as s (enclosing s) operands r) (round_number Stored f (from numbers x false)).
Proof.
  intros Covered Covering Within. unfold stored_as.
  assert (Before : tracks s (made_from operands None) (from numbers x false)) by now apply made_from_sound.
  destruct every_one eqn:Known_all; [|now apply round_estimate_sound].
  destruct r; [apply measured_sound|apply unmeasured_sound]; auto.
  cbn. now rewrite (every_one_known _ _ _ _ Covering Known_all).
Qed.
