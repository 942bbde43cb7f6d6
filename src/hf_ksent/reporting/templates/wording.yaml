# Every sentence of the report. No Korean particle follows a {value}, since it would depend on the value's last sound.
title: {en: Review report, ko: 리뷰 분석 보고서}
positive: {en: Positive, ko: 긍정}
negative: {en: Negative, ko: 부정}
neutral: {en: Neutral, ko: 중립}
mixed: {en: Mixed, ko: 혼합}
reviews: {en: Reviews, ko: 리뷰 수}
count: {en: "{rows:,}", ko: "{rows:,}건"}
left_out_blank: {en: "Blank rows left out: {rows:,}.", ko: "빈 리뷰 {rows:,}건은 제외했습니다."}
left_out_unreadable: {en: "Unreadable texts left out: {rows:,}.", ko: "읽을 수 없는 리뷰 {rows:,}건은 제외했습니다."}
counted_from:
  en: "Relative dates, such as “3 days ago”, count from {day}."
  ko: "‘3일 전’ 같은 날짜는 {day} 기준으로 계산했습니다."
left_out_outside:
  en: "Reviews outside the chosen dates, or with no date, left out: {rows:,}."
  ko: "지정한 기간 밖이거나 날짜가 없는 리뷰 {rows:,}건은 제외했습니다."
days: {en: "{first} to {last}", ko: "{first}~{last}"}
expression: {en: "“{text}” ({rows:,})", ko: "‘{text}’ {rows:,}건"}
quoted: {en: "“{text}”", ko: "‘{text}’"}

summary: {en: Summary, ko: 요약}
summary_first:
  en: "Fix first: {aspect}. {rows:,} reviews complain of it, {share} of the {mentions:,} that mention it."
  ko: "가장 먼저 고칠 것은 {aspect}입니다. 언급한 리뷰 {mentions:,}건 중 {rows:,}건({share})이 불만입니다."
summary_next:
  en: "Then: {aspect}. {rows:,} reviews complain of it, {share} of the {mentions:,} that mention it."
  ko: "다음은 {aspect}입니다. 언급한 리뷰 {mentions:,}건 중 {rows:,}건({share})이 불만입니다."
summary_liked:
  en: "Praised most: {aspect}, in {rows:,} reviews."
  ko: "칭찬이 가장 많은 항목은 {aspect}({rows:,}건)입니다."
summary_expressions: {en: "In their words: {expressions}.", ko: "자주 나온 말: {expressions}."}
summary_no_aspect:
  en: "No complaint recurs: no particular aspect is criticised in {rows} reviews or more."
  ko: "반복되는 불만은 없습니다. 불만이 {rows}건 이상인 구체적인 항목이 없습니다."
summary_no_complaint:
  en: "No complaint recurs in the same words in {rows} reviews or more."
  ko: "같은 표현으로 {rows}건 이상 반복되는 불만은 없습니다."
summary_opinions:
  en: "Of the reviews ({rows:,} in all), {shares[0]} are positive, {shares[1]} negative, {shares[2]} mixed and {shares[3]} neutral."
  ko: "리뷰 {rows:,}건 중 긍정은 {shares[0]}, 부정은 {shares[1]}, 칭찬과 불만이 섞인 혼합은 {shares[2]}, 중립은 {shares[3]}입니다."
summary_polar:
  en: "Of the reviews ({rows:,} in all), {shares[0]} are positive and {shares[1]} are negative."
  ko: "리뷰 {rows:,}건 중 긍정은 {shares[0]}, 부정은 {shares[1]}입니다."
summary_commonest:
  en: "The commonest label is {label}, on {share} of the reviews ({rows:,} in all)."
  ko: "리뷰 {rows:,}건에서 가장 많은 분류는 {label}({share})입니다."
summary_praise: {en: "The commonest praise: {phrases}.", ko: "가장 많이 나온 칭찬은 {phrases}입니다."}
summary_complaints: {en: "The commonest complaints: {phrases}.", ko: "가장 많이 나온 불만은 {phrases}입니다."}
summary_rose:
  en: "The {label} share rose from {before} ({earlier}) to {after} ({later}, {rows:,} reviews)."
  ko: "{label} 비율이 {before}({earlier})에서 {after}({later}, {rows:,}건)로 올랐습니다."
summary_fell:
  en: "The {label} share fell from {before} ({earlier}) to {after} ({later}, {rows:,} reviews)."
  ko: "{label} 비율이 {before}({earlier})에서 {after}({later}, {rows:,}건)로 떨어졌습니다."
summary_steady:
  en: "The {label} share shows no clear, lasting change from {days}."
  ko: "{label} 비율은 {days} 동안 뚜렷하고 지속적인 변화가 없습니다."
summary_latest:
  en: "In the latest period ({period}) it is {share}, of {rows:,} reviews."
  ko: "최근 기간({period})에는 {rows:,}건 중 {share}입니다."
summary_latest_few:
  en: "The latest period ({period}) has too few reviews to judge: {rows}."
  ko: "최근 기간({period})은 리뷰가 {rows}건뿐이라 판단하기 어렵습니다."
summary_too_few:
  en: "There are too few dated reviews ({rows}) to tell a change over time."
  ko: "날짜가 있는 리뷰가 {rows}건뿐이라 변화를 판단하기에는 너무 적습니다."
summary_shift:
  en: "Complaints about {aspect} rose from {before} of all reviews ({earlier}) to {after} ({later})."
  ko: "{aspect} 불만이 전체 리뷰의 {before}({earlier})에서 {after}({later})로 늘었습니다."
summary_spike:
  en: "{day} stands out, with {rows:,} reviews against a usual {usual:,} on nearby days that have any."
  ko: "{day} 하루가 눈에 띕니다. 리뷰가 {rows:,}건이며, 리뷰가 있는 전후 날짜는 보통 {usual:,}건입니다."
summary_spike_negative: {en: "Negative among them: {rows:,}.", ko: "그날의 부정 리뷰는 {rows:,}건입니다."}
summary_main_complaint: {en: "Main complaint: {aspect}, in {rows:,}.", ko: "주요 불만은 {aspect}({rows:,}건)입니다."}
summary_group:
  en: "By {column}, {group} stands out: {shares[1]} of its {rows:,} reviews are negative, against {others[1]} for the rest."
  ko: "{column} 중에서는 {group}의 부정 비율이 {rows:,}건 중 {shares[1]}로 나머지({others[1]})보다 높습니다."
summary_group_mixed:
  en: >-
    By {column}, {group} stands out: {shares[1]} of its {rows:,} reviews are negative and {shares[2]} mixed,
    against {others[1]} and {others[2]} for the rest.
  ko: >-
    {column} 중에서는 {group}에 불만이 많습니다. 리뷰 {rows:,}건 중 부정이 {shares[1]}, 혼합이 {shares[2]}이며,
    나머지는 각각 {others[1]}, {others[2]}입니다.
summary_hotspot:
  en: "By {column}, {group} draws complaints about {aspect}: in {share} of its {rows:,} reviews, against {others} for the rest."
  ko: "{column} 중 {group}에는 {aspect} 불만이 많습니다. 리뷰 {rows:,}건 중 {share}로 나머지({others})보다 높습니다."
summary_no_group:
  en: "By {column}, no group is clearly more negative than the rest."
  ko: "{column} 중에서 불만이 나머지보다 뚜렷하게 많은 곳은 없습니다."
summary_disagreements:
  en: "Stars and text clearly disagree in {rows:,} of the reviews."
  ko: "별점과 내용이 분명히 어긋난 리뷰는 {rows:,}건입니다."
summary_unreadable:
  en: "Texts in a language that the model did not learn are in none of these figures: {rows:,}."
  ko: "모델이 배우지 않은 언어로 쓴 리뷰 {rows:,}건은 어느 수치에도 넣지 않았습니다."

see: {en: Read them, ko: 리뷰 보기}
close: {en: Close, ko: 닫기}
links_note:
  en: "Click an underlined figure to read up to {rows} of the reviews behind it."
  ko: "밑줄 친 수치를 누르면 해당 리뷰를 최대 {rows}건까지 볼 수 있습니다."
panel_all: {en: "Reviews: {rows:,}", ko: "리뷰 {rows:,}건"}
panel_some:
  en: "{shown} of {rows:,} reviews: the newest of those that the model is surest of"
  ko: "리뷰 {rows:,}건 중 {shown}건(모델의 확신도가 높은 것 중 최신순)"
row: {en: "Row {number}", ko: "{number}행"}

aspects: {en: What to fix first, ko: 먼저 고칠 것}
aspects_note:
  en: >-
    Each number counts reviews. One review can mention several aspects, or both praise and criticise one.
    The thin line is the 95% interval of the negative share; it does not cover the model's own errors.
  ko: >-
    숫자는 모두 리뷰 수입니다. 한 리뷰가 여러 항목을 언급하거나 같은 항목을 칭찬하면서 불만을 말할 수도 있습니다.
    가는 선은 불만 비율의 95% 신뢰구간이며, 모델의 오판은 반영하지 않습니다.
aspect: {en: Aspect, ko: 항목}
mentions: {en: Mentions, ko: 언급}
complaints: {en: Complaints, ko: 불만}
praise: {en: Praise, ko: 칭찬}
negative_share: {en: Negative share, ko: 불만 비율}
shift: {en: Lately, ko: 최근 변화}
shift_since: {en: "of all reviews, since {day}", ko: "전체 리뷰 중, {day}부터"}
voices: {en: In their words, ko: 고객의 말}
voices_note:
  en: Each number counts the reviews that use the expression, with any particle or ending.
  ko: 숫자는 그 표현을 쓴 리뷰의 수이며, 조사와 어미만 다른 표현은 함께 셌습니다.
voices_none:
  en: "No wording recurs in {rows} reviews or more."
  ko: "{rows}건 이상 반복되는 표현은 없습니다."
aspects_by_period: {en: Complaints by aspect and period, ko: 기간별 항목 불만}
aspects_by_group: {en: "Complaints by aspect and {column}", ko: "{column}별 항목 불만"}
matrix_note:
  en: "Reviews that complain of the aspect, of those that mention it. The darker, the larger their share of the row's reviews."
  ko: "그 항목을 언급한 리뷰 중 불만인 리뷰의 수입니다. 색이 진할수록 그 줄의 전체 리뷰에서 차지하는 비율이 큽니다."
matrix_cut: {en: "The {rows} aspects with most complaints.", ko: "불만이 많은 {rows}개 항목만 실었습니다."}

shares: {en: Share of each label, ko: 분류별 비율}
shares_multi_label:
  en: A review can have several labels or none, so the shares need not add up to 100%.
  ko: 한 리뷰에 분류가 여러 개이거나 없을 수 있어 합계가 100%가 아닐 수 있습니다.
shares_cut:
  en: "The {rows:,} rarest labels are not listed."
  ko: "가장 드문 분류 {rows:,}개는 생략했습니다."

trend_day: {en: Trend by day, ko: 일별 추이}
trend_week: {en: Trend by week, ko: 주별 추이}
trend_month: {en: Trend by month, ko: 월별 추이}
trend_year: {en: Trend by year, ko: 연도별 추이}
trend_share: {en: "{label} share", ko: "{label} 비율"}
trend_weeks: {en: Weeks begin on Monday., ko: 한 주는 월요일에 시작합니다.}
trend_few:
  en: "A hollow point rests on fewer than {rows} reviews."
  ko: "속이 빈 점은 리뷰가 {rows}건보다 적은 기간입니다."
trend_undated: {en: "Reviews without a date, left out here: {rows:,}.", ko: "날짜가 없는 리뷰 {rows:,}건은 제외했습니다."}
trend_strays:
  en: "Dates far from all others, perhaps mistyped, left out here: {rows:,}, such as {day}."
  ko: "다른 날짜와 멀리 떨어져 오타로 보이는 날짜 {rows:,}건({day} 등)은 제외했습니다."
trend_earlier: {en: "Earlier periods not drawn: {rows:,}.", ko: "그 이전 {rows:,}개 기간은 그리지 않았습니다."}
trend_table: {en: Earlier periods, ko: 이전 기간 보기}
spikes: {en: Days that stand out, ko: 눈에 띄는 날}
period: {en: Period, ko: 기간}

groups: {en: "By {column}", ko: "{column}별 비교"}
group_blank: {en: (blank), ko: (빈칸)}
group_rest: {en: "Others ({groups})", ko: "그 외 {groups}개"}
groups_note:
  en: The worst of all groups come first, allowing for their size, and the largest are listed too. ▲ is worse than the rest beyond chance.
  ko: 리뷰 수를 감안해 불만이 많은 순으로 놓고, 리뷰가 많은 것도 함께 실었습니다. ▲는 우연으로 보기 어려울 만큼 많은 경우입니다.
group_complaint: {en: Main complaint, ko: 주요 불만}

drivers: {en: What decided the reviews, ko: 판단을 좌우한 표현}
drivers_positive: {en: Praise, ko: 칭찬}
drivers_negative: {en: Complaints, ko: 불만}
drivers_note:
  en: Each number counts the reviews that the expression helped decide, in any of its forms.
  ko: 숫자는 그 표현이 판단을 좌우한 리뷰의 수이며, 조사와 어미만 다른 표현은 함께 셌습니다.
colours_polar:
  en: In the examples, blue words pull towards positive and underlined orange ones towards negative; darker pulls harder.
  ko: 예시의 파란색은 긍정, 밑줄 친 주황색은 부정 쪽으로 작용한 단어이며 진할수록 영향이 큽니다.
colours:
  en: In the examples, blue words speak for the label and underlined orange ones against it; darker weighs more.
  ko: 예시의 파란색은 해당 분류를 뒷받침한 단어, 밑줄 친 주황색은 그 반대이며 진할수록 영향이 큽니다.
colours_unsigned:
  en: In the examples, a darker grey word matters more, in either direction.
  ko: 예시에서 회색이 진한 단어일수록 방향과 관계없이 영향이 큽니다.
drivers_all: {en: "Reviews: {rows:,}", ko: "리뷰 {rows:,}건"}
drivers_sample:
  en: "A random sample of {sample:,} out of {rows:,} reviews"
  ko: "리뷰 {rows:,}건 중 무작위 표본 {sample:,}건"
words: {en: Single words, ko: 자주 나온 단어}

disagreements: {en: Stars and text disagree, ko: 별점과 내용이 어긋난 리뷰}
disagreements_note:
  en: >-
    Only texts that the model is {sure} sure of are compared: {compared:,}.
    These are hidden complaints, mistaken stars or the model's errors.
  ko: >-
    모델이 {sure} 이상 확신한 리뷰 {compared:,}건만 비교했습니다. 숨은 불만이거나 잘못 누른 별점, 또는 모델의 오판입니다.
disagreements_high: {en: "Negative, with {stars:g} stars or more", ko: "별점은 {stars:g}점 이상, 내용은 부정"}
disagreements_low: {en: "Positive, with {stars:g} stars or fewer", ko: "별점은 {stars:g}점 이하, 내용은 긍정"}
date: {en: Date, ko: 날짜}

about:
  en: >-
    The labels are the judgement of the model {model}, not of people, and some are wrong:
    read the examples before acting on a figure. Made with hf_ksent {version}.
  ko: >-
    분류는 사람이 아닌 {model} 모델의 판단이므로 틀릴 수 있습니다. 수치를 활용하기 전에 예시 리뷰를 함께 읽어 보세요.
    hf_ksent {version} 버전으로 만들었습니다.
about_method: {en: "Explanation method: {method}.", ko: "설명 방법: {method}."}
about_columns: {en: "Columns: {columns}.", ko: "사용한 열: {columns}."}
