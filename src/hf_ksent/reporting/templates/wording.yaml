# Every sentence of the report. No Korean particle follows a {value}, since it would depend on the value's last sound.
title: {en: Review report, ko: 리뷰 분석 보고서}
positive: {en: Positive, ko: 긍정}
negative: {en: Negative, ko: 부정}
neutral: {en: Neutral, ko: 중립}
reviews: {en: Reviews, ko: 리뷰 수}
count: {en: "{rows:,}", ko: "{rows:,}건"}
blank: {en: Blank rows left out, ko: 제외한 빈 리뷰}
quoted: {en: "“{text}”", ko: "‘{text}’"}

summary: {en: Summary, ko: 요약}
summary_polar:
  en: "Of the reviews ({rows:,} in all), {positive:.0%} are positive and {negative:.0%} are negative."
  ko: "리뷰 {rows:,}건 중 긍정은 {positive:.0%}, 부정은 {negative:.0%}입니다."
summary_commonest:
  en: "The commonest label is {label}, on {share:.0%} of the reviews ({rows:,} in all)."
  ko: "리뷰 {rows:,}건에서 가장 많은 분류는 {label}({share:.0%})입니다."
summary_praise: {en: "The commonest praise: {phrases}.", ko: "가장 많이 나온 칭찬은 {phrases}입니다."}
summary_complaints: {en: "The commonest complaints: {phrases}.", ko: "가장 많이 나온 불만은 {phrases}입니다."}
summary_rose:
  en: "The {label} share rose from {before:.0%} before {since} to {after:.0%} since."
  ko: "{label} 비율은 {since} 이전 {before:.0%}에서 이후 {after:.0%}로 올랐습니다."
summary_fell:
  en: "The {label} share fell from {before:.0%} before {since} to {after:.0%} since."
  ko: "{label} 비율은 {since} 이전 {before:.0%}에서 이후 {after:.0%}로 떨어졌습니다."
summary_steady:
  en: "The {label} share shows no clear change: {before:.0%} before {since}, {after:.0%} since."
  ko: "{label} 비율은 {since} 이전 {before:.0%}, 이후 {after:.0%}로 뚜렷한 변화가 없습니다."
summary_group:
  en: "By {column}, {group} stands out: {share:.0%} negative, against {others:.0%} for the rest."
  ko: "{column} 중에서는 {group}의 부정 비율이 {share:.0%}로 나머지({others:.0%})보다 높습니다."
summary_disagreements:
  en: "Stars and text disagree in {rows:,} of the reviews."
  ko: "별점과 내용이 어긋난 리뷰는 {rows:,}건입니다."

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
trend_table: {en: The figures, ko: 표로 보기}
period: {en: Period, ko: 기간}

groups: {en: "By {column}", ko: "{column}별 비교"}
group_blank: {en: (blank), ko: (빈칸)}
group_rest: {en: "Others ({groups})", ko: "그 외 {groups}개"}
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
drivers_all: {en: "Reviews: {rows:,}", ko: "리뷰 {rows:,}건"}
drivers_sample:
  en: "A random sample of {sample:,} out of {rows:,} reviews"
  ko: "리뷰 {rows:,}건 중 무작위 표본 {sample:,}건"
words: {en: Single words, ko: 자주 나온 단어}

disagreements: {en: Stars and text disagree, ko: 별점과 내용이 어긋난 리뷰}
disagreements_note:
  en: >-
    A negative text with {high:g} stars or more: {high_stars:,}. A positive text with {low:g} or fewer: {low_stars:,}.
    Reviews compared: {compared:,}. These are hidden complaints, mistaken stars or the model's errors.
  ko: >-
    비교한 {compared:,}건 중 별점이 {high:g}점 이상인데 내용이 부정인 리뷰는 {high_stars:,}건,
    {low:g}점 이하인데 내용이 긍정인 리뷰는 {low_stars:,}건입니다.
    숨은 불만이거나 잘못 누른 별점, 또는 모델의 오판입니다.
disagreements_cut: {en: "The surest are listed, each text once.", ko: "확신도가 높은 순으로 일부만 실었습니다."}
row: {en: "No.", ko: 순번}
date: {en: Date, ko: 날짜}
stars: {en: Stars, ko: 별점}
text: {en: Text, ko: 내용}
verdict: {en: Model, ko: 모델 판단}

about:
  en: >-
    The labels are the judgement of the model {model}, not of people, and some are wrong:
    read the examples before acting on a figure. Made with hf_ksent {version}.
  ko: >-
    분류는 사람이 아닌 {model} 모델의 판단이므로 틀릴 수 있습니다. 수치를 활용하기 전에 예시 리뷰를 함께 읽어 보세요.
    hf_ksent {version} 버전으로 만들었습니다.
about_method: {en: "Explanation method: {method}.", ko: "설명 방법: {method}."}
about_columns: {en: "Columns: {columns}.", ko: "사용한 열: {columns}."}
