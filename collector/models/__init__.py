from collector.models.clip import Clip, Reference
from collector.models.session import Consent, Participant, Session, View
from collector.models.study import Study

__all__ = ["Clip", "Consent", "Participant", "Reference", "Session", "Study", "View"]
