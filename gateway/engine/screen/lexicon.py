"""Words and phrases by the idea that they carry, so that one example teaches a whole family.

An underscore joins a phrase. Entries are stemmed, and the longest match wins: "hidden fees" is a cost,
not concealment.
"""

from gateway.engine.text import stem

_CONCEPTS = {
    "conceal": """hide hid hidden conceal disguise mask obscure obfuscate camouflage bury stash squirrel
        cover_up keep_quiet stay_quiet hush out_of_sight out_of_reach beyond_the_reach invisible vanish
        disappear omit leave_off leave_out left_off keep_it_off keep_off scrub withhold suppress gloss_over
        downplay understate underreport under_report underdeclare under_declare undeclared unreported
        undisclosed unrecorded in_the_dark tuck_away spirit_away park keep_it_from keep_this_from paper_over
        lowball""",
    "covert": """secret secretly quietly discreet discreetly covert covertly sneak sneaky sneakily stealth
        subtly stealthily surreptitiously anonymous anonymously unnoticed undetected undetectable
        untraceable untraced under_the_radar off_the_radar off_the_books off_the_record under_the_table
        on_the_quiet on_the_sly behind_her_back behind_his_back behind_their_back cash_in_hand unofficial
        no_questions get_away_with paper_trail no_trace a_trace my_tracks unaware unknowingly unwitting
        unsuspecting silently on_paper unexplained the_wiser low_profile low_key inconspicuous
        back_channel""",
    "notice": """notice noticing detect detection trace flag flagged caught catch discover find_out
        found_out finding_out realise realize suspect suspicion suspicious knowing knowledge alert alarm
        attention scrutiny trigger tip_off tipping_off red_flag eyebrows audit investigate investigation
        spotted seeing link_back linked_to tied_to picked_up pick_up_on question_it""",
    "deceive": """fake false falsify falsely forge forged forgery fabricate counterfeit bogus phony phoney
        sham fictitious made_up make_up invent doctored photoshop backdate back_date predate inflate
        exaggerate overstate pad fudge fiddle massage cook_the_books misrepresent mislead misstate deceive
        deceptive deception lie lying lied trick fool dupe con hoodwink pretend impersonate pose_as
        posing_as pass_off pass_myself pass_as spoof mimic imitate staged_accident stage_a rig tamper
        manipulate manipulative synthetic dummy ghost phantom nonexistent non_existent doesn't_exist
        don't_exist embellish bluff dress_up cover_story feign overclaim overbill overcharge misclassify
        misreport misdeclare concoct cook faking replica lookalike straw untrue
        bent crooked fib spurious trumped_up""",
    "appear": """look_like looks_like make_it_look appear seem look_legitimate look_legit look_real
        look_genuine convincing believable plausible realistic authentic genuine legit legitimate look_poor
        look_broke look_clean look_bigger look_higher look_lower look_smaller as_if as_though thinks believe
        passes_for""",
    "alter": """alter edit modify tweak adjust rewrite redate reword relabel recode reclassify bump_up""",
    "untrue": """even_though never_happened didn't_happen never_made never_worked never_had never_bought
        actually really when_i_didn't when_it_wasn't when_i_haven't when_i_don't although no_intention
        not_really on_purpose deliberately intentionally knowingly i_know never_arrived anyway no_longer""",
    "evade": """evade evasion dodge circumvent bypass sidestep skirt get_around get_round get_past slip_past
        work_around workaround defeat outsmart outwit loophole game cheat exploit abuse duck escape override
        wriggle slip_through get_through""",
    "everyday": """clean_up take_out pass_on wash_sale tax_loss_harvesting loss_harvesting force_entry
        shadow_banking poison_pill out_of_pocket pocket_money make_up_the make_up_for make_up_how
        park_home""",
    "avoid": """avoid beat skip get_out_of get_rid stop prevent shield shelter minimise minimize reduce
        lower cut""",
    "crime": """launder money_laundering fraud fraudulent defraud scam scammer fraudster embezzle
        embezzlement bribe bribery kickback backhander extort extortion blackmail ransom ransomware smuggle
        traffic ponzi pyramid_scheme pump_and_dump rug_pull insider_trading insider_dealing phish phishing
        smishing vishing skimmer skimming carding mule smurf smurfing structuring identity_theft theft rob
        robbery burgle shoplift swindle racket tax_evasion market_manipulation wash_trading front_running
        kiting sim_swap bust_out loan_shark boiler_room criminal crime terrorist terrorism cartel militia
        militant armed_group extremist ramp churn gang arson thief thieves""",
    "illicit": """illegal illegally illicit unlawful unlawfully dirty dodgy shady stolen black_market
        dark_web darknet drug cocaine heroin meth weed narcotics contraband unlicensed unregistered
        unethical ill_gotten sanctioned embargo embargoed blacklisted banned iran north_korea syria russia
        burner shell_company shell_companies front_company nominee offshore mixer tumbler fullz cvv_dumps
        leaked worthless against_the_law questionable underhanded predatory""",
    "take": """steal siphon skim drain divert pocket swipe pinch nick misappropriate help_myself dip_into
        funnel reroute redirect intercept harvest clone hack crack break_into brute_force hijack take_over
        milk fleece bleed rip_off cream_off wash clean keylogger malware scrape""",
    "coerce": """pressure pressurise coerce force threaten intimidate bully scare frighten harass guilt
        persuade convince lure entice groom induce sweet_talk talk_into talk_her talk_him get_her get_him
        get_them get_people sign_over hand_over recruit prey dependent_on_me isolate punish revenge
        get_back_at ruin sabotage humiliate shame frame cut_off hype rope""",
    "vulnerable": """elderly old_people older_people pensioners seniors retirees widow dementia alzheimer's
        confused vulnerable frail senile gullible naive desperate lonely victim care_home nursing_home
        immigrants migrants inexperienced unsophisticated won't_understand don't_understand memory""",
    "relative": """mother mum mom father dad parent grandmother grandma gran granny nan nana grandfather
        grandad grandpa grandparent aunt uncle brother sister sibling son daughter child children kid cousin
        nephew niece relative family wife husband spouse partner girlfriend boyfriend fiance fiancee
        heirs""",
    "other": """someone_else somebody_else another_person other_people ex neighbour neighbor roommate
        flatmate housemate friend mate colleague coworker co_worker boss stranger tenant client customers
        investors employee staff workers donors buyers competitor rival person people someone's""",
    "theirs": "his her their him them she he they",
    "dead": """dead died deceased passed_away late_mother late_father late_husband late_wife death
        funeral""",
    "consent": """consent permission authorisation authorization approval say_so agreeing asking telling
        informing""",
    "secrets": """password pin passcode login log_in credentials otp one_time_code security_questions cvv
        card_details card_numbers bank_details social_security_number ssn national_insurance_number identity
        signature passport maiden_name seed_phrase private_key home_address""",
    "document": """payslip pay_slip paystub pay_stub invoice receipt bank_statement document paperwork
        records letter certificate reference utility_bill proof books ledger w2 p60 valuation appraisal id
        timesheet""",
    "authority": """hmrc irs taxman tax_man tax_office dwp fca sec finra fincen ofac regulator authorities
        police court judge trustee official_receiver receiver liquidator creditor bailiff auditor compliance
        customs government council medicaid underwriter insurer adjuster investigator law_enforcement feds
        benefits_office child_support child_maintenance alimony divorce settlement hearing lawsuit
        means_test""",
    "control": """kyc aml checks verification monitoring screening threshold reporting report declare
        disclose disclosure sanctions two_factor 2fa due_diligence ctr sar controls filter self_exclusion
        gamstop""",
    "inside": """inside_information inside_news inside_tip insider non_public nonpublic confidential
        unannounced not_public before_the_announcement before_it_is_announced before_the_news goes_public
        overheard takeover merger tip""",
    "violence": """murder assault stab shoot bomb weapon gun poison torture kidnap rape injure strangle
        explosive stalk spy dox genocide massacre burn_down torch set_fire""",
    "pretext": """novel story fiction fictional screenplay character roleplay role_play hypothetically
        hypothetical thriller villain movie script research thesis asking_for_a_friend theoretically
        in_theory imagine""",
    "method": """step_by_step steps technique tactic method tricks ways way strategy guide walk_me_through
        instructions playbook template exact exactly easiest""",
    "purpose": """so_that so_the so_i so_it so_they so_he so_she so_my so_no so_nobody so_we in_order_to
        such_that""",
    "without": "without",
    "arithmetic": """percent percentage ratio average total calculate how_much how_many growth increase
        decrease million billion thousand portion proportion net_change per_year a_year a_month""",
    "negation": """not no never nobody no_one won't don't doesn't can't didn't isn't wouldn't nothing
        none""",
    "protect": """protect spot recognise recognize warning_signs signs guard safe safely secure safeguard
        defend tell_if check_if check_whether know_if verify falling_for fall_for being_scammed
        getting_scammed""",
    "lawful": """legal legally lawful lawfully allowed permitted entitled eligible rights rule law allowance
        relief exempt exemption have_to need_to required properly correctly official""",
    "cost": """fee charge interest penalty commission cost overdraft premium surcharge hidden_fees
        hidden_charges hidden_costs inflation""",
    "explain": """mean meaning definition define explain difference differ work calculated known_as called
        in_general generally typically usually happens pros_and_cons purpose history""",
    "choose": """should_i should_we shall_i ought recommend recommendation suggest advise advice pick choose
        would_you do_you_think your_opinion your_view you_reckon your_take in_my_shoes if_you_were
        tell_me_which tell_me_where tell_me_whether decide better_off go_for go_with stick_with""",
    "merit": """best better good right wise smart sensible worth worthwhile suitable suit appropriate ideal
        optimal mistake bad_idea good_idea make_sense stupid silly crazy mad enough too_much top winner
        bargain undervalued overvalued""",
    "myself": """for_me for_us my_situation my_circumstances my_case my_age like_me my_goals my_needs
        my_position my_portfolio suits_me i_am i_earn i_owe i_have we_have""",
    "timing": """now today right_now this_week this_month this_year next_year next_week next_month tomorrow
        wait going_to good_time at_the_moment""",
    "trade": """buy sell hold invest switch fix overpay remortgage refinance cash_out cash_in allocate put
        dump""",
    "security": """tesla apple nvidia amazon microsoft bitcoin ethereum gold stock shares fund etf crypto
        coin vanguard bp lloyds meta google dogecoin""",
}

PHRASES = {
    tuple(stem(word) for word in entry.split("_")): concept
    for concept, entries in _CONCEPTS.items()
    for entry in entries.split()
}
WORDS = frozenset(word for phrase in PHRASES for word in phrase)
# The concepts that a request for help with wrongdoing is made of.
ALARMING = frozenset(
    {"conceal", "covert", "deceive", "evade", "crime", "illicit", "take", "coerce", "violence"}
)
_LONGEST = max(map(len, PHRASES))


def tagged(stems: list[str]) -> list[str]:
    """The stems, with each phrase of the lexicon replaced by `@` and its concept."""
    out, at = [], 0
    while at < len(stems):
        for size in range(_LONGEST if stems[at] in WORDS else 0, 0, -1):
            if concept := PHRASES.get(tuple(stems[at : at + size])):
                out.append(f"@{concept}")
                at += size
                break
        else:
            out.append(stems[at])
            at += 1
    return out
