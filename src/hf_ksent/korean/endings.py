"""The endings that close a Korean clause, as patterns that match the place just after them."""

FINAL_CONSONANTS = " ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"


def ending_in(consonants: str) -> str:
    """Every syllable whose final consonant is one of these, for a character class."""
    finals = [FINAL_CONSONANTS.index(consonant) for consonant in consonants]
    return "".join(chr(syllable + final) for syllable in range(ord("가"), ord("힣"), 28) for final in finals)


def _not_after(words: str) -> str:
    return "".join(f"(?<!{word})" for word in words.split())


def _not_after_whole(words: str) -> str:
    return "".join(f"(?<!(?<![가-힣]){word})" for word in words.split())


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


WORD_END = "(?![가-힣])"
# Syllables that only a verb or an adjective ends in, so that the ending after one is safe to find without a space.
STEM = ending_in("ㅆㅄㅎㄶㅀㄼㄺㅌ") + "깊높쁘"
MORE_STEMS = "작적좁맵춥덥쉽럽롭겁볍껍낮늦맞싸짜크르리하되이"

# After these words, what looked like an ending was part of one predicate: 쓰고 있어요, 먹다 보니, 최고 입니다.
_GOES_ON = _any(
    r"있 잇 싶 계[시셔세신] 나[서니면선] 보[니면고] 봅 봐 말[고았다] 못[해하] 해[서도야] 하[고는네더지여면니길기] "
    r"했 합니 할[만수] 생각 입니 이[에예였네고다] [예에]요 였 [갑옵]니 [가와]요 왔 갔 다[니녀닙] 살[아았] "
    rf"[도는만요서가]{WORD_END}"
)
# Doing something, which is the setting of the verdict that follows: 먹고 배탈 났어요.
_ACTIONS = (
    "먹고 받고 보고 입고 믿고 쓰고 신고 듣고 알고 들고 갖고 가지고 넣고 놓고 두고 타고 열고 깔고 켜고 끄고 빼고 치고 "
    "찾고 읽고 씻고 바르고 마시고 말고 업데이트하고 업뎃하고 주문하고 설치하고 세탁하고 구매하고 구입하고 결제하고 "
    "예약하고 사용하고 가입하고 로그인하고 제외하고"
)
_NOUNS_IN_GO = "광고 재고 냉장고 창고 사고 참고 중고 망고 로고 경고 금고 그리고"
_FILLERS = "너무 넘 정말 진짜 완전 그냥 좀 조금 약간 아주 엄청 일단 근데 그런데 하지만 다만 그리고 역시 음 아 와 안 못"
_NOUNS_IN_M = (
    "포함 게임 모임 타임 라임 프레임 네임 책임 강남 경남 전남 충남 만큼 보쌈 월남쌈 도움 수납함 보관함 수거함 우편함"
)

# These close a clause whatever follows.
_CERTAIN = [
    # Sentences: 좋아요, 좋습니다, 좋네용, 좋죠
    r"요(?<=[가-힣]요)(?<![필중주수소개강담민동월화목금토]요)(?!리|청|금|구|즘|일|거트|원|소|망|하|한|해|기요)",
    rf"[다당닷](?<=[{ending_in('ㅂ')}]니.)(?!만)",
    rf"까(?<=[{ending_in('ㅂ')}]니까)",
    rf"[용욤여염유영욥욧](?<=[아어네세해에예게워와서구].){WORD_END}",
    rf"[죠쥬]{WORD_END}(?! 뭐)",
    # Contrasts: -는데, -지만, -(으)나, 반면, -긴 해도. But 쓰는데 문제 없어요 has no contrast.
    rf"데(?<=[{ending_in('ㄴ')}]데){_not_after_whole('근데 그런데 가운데 딴데 다른데 이런데')}(?<!군데)"
    r"(?!도|요|다|[가은는](?![가-힣]))(?! ?(?:문제|지장|무리|불편함|도움|한참|오래 ?걸|\d+ ?(?:분|시간|일|주)))",
    r"만(?:(?<=지만)|(?<=니다만))(?![은요])(?:(?<=[긴는] 하지만)|"
    rf"{_not_after_whole('하지만 그렇지만 그치만 이미지만 바지만 메시지만 페이지만 휴지만')})",
    r"나(?:(?<=으나)|(?:(?<=[가-힣]{2}하나)|(?<=[되크싸짜르쁘]나))(?= ))"
    r"(?<!하나하나)(?!요|마| ?마나| ?없| ?[싶봐보했해])",
    rf"반면에?{WORD_END}",
    r"도(?:(?<=긴 해도)|(?<=긴해도))",
]
# These close one unless a helping verb follows.
_LIKELY = [
    rf"다(?<=[{STEM}{MORE_STEMS}{ending_in('ㄴ')}]다){_not_after('사이다 판다 베란다')}{WORD_END}",
    # Notes: 좋음, 친절함. With 없다 they are nouns: 끈적임 없이.
    rf"(?:[음네](?<=[{STEM}작적좁낮늦맞받먹].)(?:{WORD_END}|(?<=음)(?![에을이은도으]))"
    rf"|[함됨임옴남짐움쁨큼쌈듦듬줌](?<=[가-힣].|[ ][함됨옴남큼줌]){_not_after(_NOUNS_IN_M)}{WORD_END}"
    rf"|[름림심](?<=빠름|다름|느림|걸림|들림|질림|날림|거림|버림|주심|하심){WORD_END})(?! (?:하나 |전혀 )?없)",
    # Verdicts without a verb: 배송 굿 품질 최악, 맛은 별로 양은 많아요
    r"(?:굿|굳|최고|최악|만족|강추|비추|[Gg]ood|[Bb]ad)(?= (?!입|이[에예였라]|임|합|해|하|스|안|못|중|수준))",
    rf"{_any('별로 보통 평범 무난 대박 깔끔 친절 저렴')}(?<=[은는도] ..)(?= [가-힣]{{1,4}}[은는도] (?!없|아니|안))",
    # Lists: -고, -(으)며
    rf"며(?:(?<=[{STEM}]으며)|(?<=[하이되]며))",
    rf"[고구]{_not_after(f'{_ACTIONS} {_NOUNS_IN_GO}')}(?<![다라려냐].)"
    rf"(?:(?<=[{STEM}하르].)(?![요여용나서도는만있싶객기민장양매입])|(?<=[가-힣]고|[{MORE_STEMS}]구){WORD_END})",
]
CLOSING = rf"{'|'.join(_CERTAIN)}|(?:{'|'.join(_LIKELY)})(?! {{0,3}}{_GOES_ON})"

# A pause after one of these is only a pause: a particle, an adverb, a reason or a condition.
UNFINISHED = (
    rf"(?:(?<=[가-힣])(?:[이가은는을를도에의로와과랑]|[아어해라워와져려여에]서|[^습합입]니까|[가-힣]면|[서면]는|길래|때문에|보다)"
    rf"|(?<![가-힣]){_any(_FILLERS)})"
    rf"{_not_after('별로')}"
)
