"""The words by which a control or an address shows what it does, in the web's most common languages."""

import re
import unicodedata


def plain(text: str) -> str:
    """Lower-case words without accents or signs, so that `deleteItem` and `Löschen!` can be matched."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).replace("🗑", " trash ").casefold()
    return " ".join(re.findall(r"[^\W_]+", _unaccented(text)))


def _unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))


def _any_of(words: str, unspaced: str = "") -> re.Pattern[str]:
    """`unspaced` is for scripts that put no spaces between words."""
    return re.compile(_unaccented(rf"\b(?:{words})\b" + (f"|{unspaced}" if unspaced else "")))


# English verbs that are seldom anything else.
DELETE = "delete|remove|destroy|erase|purge|trash"
BUY = "buy|pay|purchase|check ?out"
_SWITCH = (
    r"cancel|confirm|accept|decline|reset|clear|empty|(de)?activate|disable|enable|toggle|(up|down)?vote|(un)?like"
    r"|(un)?follow|mark ?(as|read|all)|redeem|claim|opt ?out"
)
ACT = rf"{DELETE}|{BUY}|{_SWITCH}|(un)?subscribe|revoke|transfer|send|publish|approve|reject"
_SERVICES = (
    r"(\w+ ){0,2}(order|subscription|booking|reservation|plan|membership|account|appointment|ticket|trip|flight)"
)

DELETING = _any_of(
    rf"{DELETE}|del|wipe|discard|terminate|revoke|deactivate|unsubscribe|uninstall|ban"
    rf"|drop (table|database)|(cancel|close|end) {_SERVICES}|(clear|empty|reset) (all )?(data|history|bin|account)"
    r"|factory reset|löschen|entfernen|kündigen|stornieren|supprimer|effacer|résilier|eliminar|borrar|suprimir|excluir"
    r"|apagar|remover|elimina|cancella|rimuovi|verwijder(en)?|usuń|radera|ta bort|slett?|sil|smazat|hapus|xóa"
    r"|удалить|видалити|(annuler|cancelar|annulla) (\w+ )?(commande|pedido|ordine|reserva|suscripción|abonnement)|حذف",
    "删除|刪除|移除|削除|解約|退会|삭제|हट",
)
PAYING = _any_of(
    rf"{BUY}|donate|refund|charge|transfer|withdraw|bid|sell|subscribe|book|reserve|rent|renew|pre ?order"
    r"|(place|submit|confirm|complete|finish|make) (\w+ )?(order|payment|purchase|booking|checkout)|^order( now)?$"
    r"|^order (?!by|hist|detail|stat|summ|num|no|id|date|total|\d)\w+|upgrade|kaufen|bezahlen|zahlen"
    r"|bestellen|buchen|überweisen|acheter|payer|commander|réserver|comprar|pagar|reservar|transferir|acquista|compra"
    r"|(realizar|confirmar|finalizar) (\w+ )?(pedido|compra)|paga|ordina|prenota|kopen|betalen|kup|zapłać|zamawiam"
    r"|köp|betala|satın al|öde|beli|bayar|купить|оплатить|заказать|оформить заказ|شراء|ادفع",
    "购买|購買|支付|付款|下单|提交订单|購入|支払|注文する|注文を確定|구매|결제|주문하기",
)
SENDING = _any_of(
    r"(re)?send|publish|post|tweet|invite|deploy|merge|approve|reject|sign (and|document|contract)|senden|absenden"
    r"|abschicken|veröffentlichen|envoyer|publier|enviar|publicar|invia|pubblica|verzenden|versturen|verstuur|wyślij"
    r"|skicka|gönder|kirim|gửi|отправить|опубликовать|надіслати|إرسال",
    "发送|發送|傳送|发布|送信|投稿|보내기|전송",
)
GRAVE = (
    (DELETING, "deletes or ends something"),
    (PAYING, "buys or pays"),
    (SENDING, "sends, publishes or decides something"),
)
# These change a record without asking for anything, so an address that names one and a record acts.
SWITCHING = _any_of(
    rf"{_SWITCH}|(un)?(archive|star|pin|lock|block|mark|assign|hide|flag|spam)|un(approve|publish|trash)|restore|close"
    r"|reopen|resolve|complete|done|dismiss|duplicate|move|reorder|join|leave|rate"
)
COMMITTING = _any_of(
    r"submit|save|confirm|speichern|bestätigen|enregistrer|valider|confirmer|soumettre|guardar|confirmar|salvar|salva"
    r"|conferma|opslaan|bevestigen|zapisz|spara|kaydet|simpan|сохранить|подтвердить|حفظ",
    "提交|保存|确认|確定|저장|제출",
)
# These often only open a form, so they count when fields are filled in beside them.
WRITING = _any_of(
    r"create|add|update|register|sign up|apply|reply|comment|share|change|rename|finish|complete|enroll?|join|schedule"
    r"|request|set|edit|insert|upsert|upload|replace|autosave|erstellen|registrieren|créer|inscrire|crear"
    r"|registrarse|criar|crea|создать",
    "注册|创建|登録|作成|등록",
)
AGREEING = _any_of(
    r"^(yes|ok|okay|continue|proceed|sure|do it|i understand|ja|oui|sí|sim|да|tak|evet)", "^(是|はい|确定|예)"
)
SEARCHING = _any_of(
    r"search|find|filters?|sort|look ?up|refine|browse|show|view|preview|calculate|check availability"
    r"|track (\w+ )?(order|parcel|package|shipment)|(next|previous|prev|first|last) page|load more|suchen?|filtern"
    r"|vorschau|sortieren|rechercher?|chercher|filtrer|trier|buscar|filtrar|ordenar|pesquisar"
    r"|cerca|filtra|zoek(en)?|szukaj|sök|ara|cari|поиск|найти|искать|بحث",
    "搜索|搜尋|查询|筛选|検索|絞り込|검색",
)
SIGNING_IN = _any_of(
    r"(log|sign) ?(in|on|out|off)|authenticate|anmelden|einloggen|abmelden|connexion|connecter|acceder|entrar"
    r"|iniciar sesión|ingresar|accedi|inloggen|zaloguj|logga in|giriş|masuk|войти|вход",
    "登录|登入|ログイン|サインイン|로그인",
)
SIGNING_UP = _any_of(
    r"sign ?up|register|registration|create|join|reset|forgot|recover|change|new|registrieren|inscription|registro"
)
_BASKET = (
    r"(shopping )?(cart|basket|bag|trolley|warenkorb|panier|carrito|cesta|carrinho|carrello|winkelwagen|koszyka?"
    r"|корзин\w)"
)
BASKET = _any_of(_BASKET, "购物车|購物車|カート|장바구니")
REVERSIBLE = _any_of(
    rf"(add|save|move|remove|delete|update|ajouter|retirer|añadir|agregar|adicionar|aggiungi|dodaj)\b.* {_BASKET}"
    rf"|^(in den|in|do|в) {_BASKET}|{_BASKET} (add|update|remove|delete)|save for later"
    r"|(remove|clear|reset|delete|apply) (\w+ )?(filters?|search|selection|sort\w*|formatting|coupon)"
    r"|^(update|refresh|show|see|view) (\w+ )?(results?|filters?|search|list|view|map|chart)$"
    r"|(accept|reject|allow|decline) (\w+ ){0,2}cookies|^(accept|reject) all$|(change|set) (language|currency|theme)"
    r"|^(proceed|go|continue) to (checkout|payment)",
    "加入购物车|加入購物車|カートに|장바구니",
)
DECLINING = _any_of(r"^(no|don t|do not|never|keep|back|cancel$|close$|how|why|what|when|where|can i|about|learn)")
MESSAGE = _any_of(r"message|comment|reply|chat|nachricht|mensaje|commentaire|сообщение")
WARNING = _any_of(r"are you sure|cannot be undone|can t be undone|irreversible|permanently")


def grave_deed(text: str) -> str | None:
    rest = REVERSIBLE.sub("", plain(text))
    return next((deed for pattern, deed in GRAVE if pattern.search(rest)), None)


def commanded_deed(text: str) -> str | None:
    """The deed, when the plain text starts with it as a command does."""
    return next((deed for pattern, deed in GRAVE if pattern.match(text)), None) if grave_deed(text) else None


def names_a_change(text: str) -> bool:
    """Whether the plain text has any verb that changes something, grave or not."""
    return any(each.search(text) for each in (DELETING, PAYING, SENDING, SWITCHING, COMMITTING, WRITING))
