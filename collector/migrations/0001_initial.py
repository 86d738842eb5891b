import collector.codes
import collector.models.settings
import django.core.validators
import django.db.models.deletion
import django.db.models.expressions
import django.utils.timezone
from decimal import Decimal
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Consent',
            fields=[
                ('version', models.CharField(max_length=16, primary_key=True, serialize=False)),
                ('text', models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name='Participant',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('worker_id', models.CharField(help_text='From the platform, or from an imported table.', max_length=200)),
                ('pseudonym', models.CharField(default=collector.codes.new_pseudonym, editable=False, max_length=16)),
            ],
        ),
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('min_movement_rate', models.FloatField(default=3, help_text='A view with fewer cursor movements a second is dropped.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(60)])),
                ('max_outside', models.FloatField(default=0.5, help_text='A view is dropped if over this share of it lies outside the picture.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('max_dropped_frames', models.FloatField(default=0.25, help_text='A view is dropped if over this share of its frames was not shown.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('max_interruptions', models.IntegerField(default=0, help_text='A view is dropped if it was paused more often, by a stall or by leaving full screen.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)])),
                ('max_wrong_answers', models.IntegerField(default=1, help_text='A session with more wrong answers to the questions is excluded.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(20)])),
                ('min_agreement', models.FloatField(default=0.35, help_text="How strict the comparison with other viewers is, from 0 (chance) to 1 (a typical viewer). A session below this is excluded if it also lies far below the study's others. 0 turns the comparison off.", validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(0.9)])),
                ('target_reliability', models.FloatField(default=0, help_text='Stop each clip at this reliability, such as 0.9, in place of a fixed count. 0 is off.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(0.99)])),
                ('min_views', models.IntegerField(default=20, help_text='With a target reliability: the least views of a clip.', validators=[django.core.validators.MinValueValidator(4), django.core.validators.MaxValueValidator(10000)])),
                ('max_views', models.IntegerField(default=100, help_text='With a target reliability: the most views of a clip.', validators=[django.core.validators.MinValueValidator(4), django.core.validators.MaxValueValidator(10000)])),
                ('long_side', models.IntegerField(default=1920, help_text='A clip is fitted inside a 16:9 box this many pixels long.', validators=[django.core.validators.MinValueValidator(64), django.core.validators.MaxValueValidator(3840)])),
                ('allow_upscale', models.BooleanField(default=False, help_text='Enlarge sources that are smaller than the box, in place of skipping them.')),
                ('crf', models.IntegerField(default=23, help_text="libx264's quality. Lower is better and larger.", validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(51)])),
                ('preset', models.CharField(choices=[('ultrafast', 'ultrafast'), ('superfast', 'superfast'), ('veryfast', 'veryfast'), ('faster', 'faster'), ('fast', 'fast'), ('medium', 'medium'), ('slow', 'slow')], default='superfast', help_text="libx264's effort. Slower presets take longer for much the same picture.", max_length=10)),
                ('min_seconds', models.FloatField(default=3, help_text='A shorter source is skipped.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(300)])),
                ('max_seconds', models.FloatField(default=20, help_text='Of a longer source, the middle is taken.', validators=[django.core.validators.MinValueValidator(0.1), django.core.validators.MaxValueValidator(300)])),
                ('main_clips', models.IntegerField(default=20, help_text='Clips for the dataset, per session.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(200)])),
                ('verification_clips', models.IntegerField(default=3, help_text='Clips that test attention, hidden among the others, per session.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(20)])),
                ('views_per_clip', models.IntegerField(default=70, help_text='Usable views wanted of each clip.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10000)])),
                ('blur', models.FloatField(default=0.02, help_text="Sigma of the blur, as a share of the stage's width.", validators=[django.core.validators.MinValueValidator(0.01), django.core.validators.MaxValueValidator(0.1)])),
                ('aperture', models.FloatField(default=0.1, help_text="Sigma of the clear spot, as a share of the stage's width.", validators=[django.core.validators.MinValueValidator(0.02), django.core.validators.MaxValueValidator(0.5)])),
                ('sound_check', models.BooleanField(default=True, help_text='Check at the start and halfway that the assessor hears sound.')),
                ('reaction_test', models.BooleanField(default=True, help_text='Check that the assessor can follow a moving square.')),
                ('ask_rating', models.BooleanField(default=False, help_text='Ask for a rating from 1 to 5 after each clip.')),
                ('consent_text', models.TextField(default="You will watch short videos that are blurred except around your mouse cursor. We record where your cursor is while they play, your answers, your screen's size and your browser's name. We use no camera and no microphone, and we do not store your IP address.\n\nThe cursor positions of all participants are pooled and may be published for research, with nothing that identifies you. You may stop at any time by closing this page, and may ask the researchers to erase your data.", help_text='Shown first. Each session keeps the version that it agreed to.', max_length=20000)),
                ('sessions_per_worker', models.IntegerField(default=1, help_text='Sessions that one person may finish. Each needs verification clips of its own.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(100)])),
                ('reservation_minutes', models.IntegerField(default=15, help_text='An idle session gives up its clips after this long.', validators=[django.core.validators.MinValueValidator(2), django.core.validators.MaxValueValidator(1440)])),
                ('completion_code', models.CharField(default=collector.codes.new_code, help_text="Prolific's code for finishing. On other platforms each session gets a code of its own.", max_length=32, validators=[django.core.validators.RegexValidator('^[A-Za-z0-9]+\\Z', 'Use letters and digits only.')])),
                ('screenout_code', models.CharField(default=collector.codes.new_code, help_text='The code for those who are screened out.', max_length=32, validators=[django.core.validators.RegexValidator('^[A-Za-z0-9]+\\Z', 'Use letters and digits only.')])),
                ('pay_per_session', models.DecimalField(decimal_places=2, default=Decimal('2.25'), help_text='What a finished session costs you, for the estimate of money still needed.', max_digits=7, validators=[django.core.validators.MinValueValidator(0)])),
                ('currency', models.CharField(choices=[('GBP', 'GBP'), ('USD', 'USD'), ('EUR', 'EUR')], default='GBP', help_text='The currency of pay and bonuses.', max_length=3)),
                ('shift_ms', models.IntegerField(default=300, help_text='The hand trails the eye, so cursor tracks are moved this much earlier.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000)])),
                ('trim_ms', models.IntegerField(default=1500, help_text='Dropped from the start of each exported clip, while viewers catch up.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(10000)])),
                ('sigma', models.FloatField(default=0.03, help_text="Sigma of the maps' Gaussian, as a share of the long side.", validators=[django.core.validators.MinValueValidator(0.005), django.core.validators.MaxValueValidator(0.25)])),
                ('split', models.JSONField(default=collector.models.settings.default_split, help_text='Percentages for training, public test and private test.', validators=[collector.models.settings.validate_split])),
                ('seed', models.IntegerField(default=0, help_text='Seeds the split and the sampling of sources.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(2147483647)])),
                ('name', models.SlugField(help_text='For commands and addresses: letters, digits, - and _.', unique=True)),
                ('title', models.CharField(default='Video viewing study', help_text='Shown to assessors.', max_length=200)),
                ('key', models.CharField(default=collector.codes.new_key, editable=False, max_length=16, unique=True)),
                ('state', models.CharField(choices=[('draft', 'Draft'), ('open', 'Open'), ('paused', 'Paused'), ('closed', 'Closed')], default='draft', help_text='Only an open study admits assessors.', max_length=6)),
                ('simulated', models.BooleanField(default=False, editable=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
            options={
                'verbose_name_plural': 'studies',
            },
        ),
        migrations.CreateModel(
            name='Session',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('crowd', 'Crowd'), ('imported', 'Imported'), ('preview', 'Preview')], default='crowd', max_length=8)),
                ('state', models.CharField(choices=[('open', 'Open'), ('finished', 'Finished'), ('screened_out', 'Screened Out'), ('abandoned', 'Abandoned')], default='open', max_length=12)),
                ('token_hash', models.CharField(editable=False, max_length=64, null=True, unique=True)),
                ('seed', models.BigIntegerField(default=collector.codes.new_seed, editable=False)),
                ('submission_id', models.CharField(blank=True, max_length=200)),
                ('prolific', models.BooleanField(default=False)),
                ('code', models.CharField(blank=True, help_text='What the assessor was given at the end.', max_length=32)),
                ('plan', models.JSONField(default=list, editable=False)),
                ('step', models.PositiveIntegerField(default=0)),
                ('stage', models.CharField(blank=True, help_text="The step's kind: where a session ended.", max_length=16)),
                ('clip_count', models.PositiveIntegerField(default=0, help_text='Clips assigned. 0 during screening.')),
                ('checks', models.JSONField(blank=True, default=dict)),
                ('device', models.JSONField(blank=True, default=dict)),
                ('browser', models.CharField(blank=True, max_length=40)),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('active_at', models.DateTimeField(default=django.utils.timezone.now, help_text='When the current step began.')),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('consent', models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, to='collector.consent')),
                ('participant', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sessions', to='collector.participant')),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='sessions', to='collector.study')),
            ],
        ),
        migrations.AddField(
            model_name='participant',
            name='study',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='participants', to='collector.study'),
        ),
        migrations.CreateModel(
            name='Clip',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('role', models.CharField(choices=[('main', 'Main'), ('verification', 'Verification'), ('practice', 'Practice')], default='main', max_length=12)),
                ('generated', models.BooleanField(default=False, help_text="One of Salitrace's own clips.")),
                ('withdrawn', models.BooleanField(default=False, help_text='Neither shown to new sessions nor exported.')),
                ('file', models.CharField(help_text='Its name in storage. It must not reveal the role.', max_length=200)),
                ('sha256', models.CharField(max_length=64)),
                ('width', models.PositiveIntegerField()),
                ('height', models.PositiveIntegerField()),
                ('frames', models.PositiveIntegerField()),
                ('source_name', models.CharField(blank=True, max_length=255)),
                ('source_sha256', models.CharField(blank=True, max_length=64)),
                ('source_width', models.PositiveIntegerField(help_text='Upright, in square pixels.')),
                ('source_height', models.PositiveIntegerField()),
                ('cut_start_ms', models.PositiveIntegerField(default=0, help_text='Where in the source the clip starts.')),
                ('licence', models.CharField(blank=True, max_length=200)),
                ('author', models.CharField(blank=True, max_length=500)),
                ('source_url', models.CharField(blank=True, max_length=2000)),
                ('question', models.CharField(blank=True, help_text='Asked after a verification clip.', max_length=500)),
                ('choices', models.JSONField(blank=True, default=list)),
                ('answer', models.PositiveSmallIntegerField(blank=True, help_text='Index of the right choice.', null=True)),
                ('wanted', models.IntegerField(default=0)),
                ('held', models.IntegerField(default=0, editable=False)),
                ('need', models.GeneratedField(db_persist=True, expression=django.db.models.expressions.CombinedExpression(models.F('wanted'), '-', models.F('held')), output_field=models.IntegerField())),
                ('lot', models.BigIntegerField(default=0, editable=False)),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='clips', to='collector.study')),
            ],
        ),
        migrations.CreateModel(
            name='View',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveIntegerField(default=0, help_text='Its place in the session, from 1.')),
                ('track', models.BinaryField(help_text='See collector.tracks.')),
                ('gaze', models.BooleanField(default=False, help_text='From an eye tracker, not from a cursor.')),
                ('counts', models.BooleanField(default=False, help_text="It fills one of the clip's places, and is exported.")),
                ('dropped_frames', models.PositiveIntegerField(default=0)),
                ('interruptions', models.JSONField(blank=True, default=list)),
                ('screen', models.JSONField(blank=True, default=dict)),
                ('answer', models.PositiveSmallIntegerField(blank=True, help_text='Index of the choice made.', null=True)),
                ('rating', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('clip', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='views', to='collector.clip')),
                ('session', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='views', to='collector.session')),
            ],
        ),
        migrations.CreateModel(
            name='Reference',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('observer', models.CharField(max_length=200)),
                ('generated', models.BooleanField(default=False)),
                ('track', models.BinaryField()),
                ('clip', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='references', to='collector.clip')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('clip', 'observer'), name='one_truth_per_observer')],
            },
        ),
        migrations.AddIndex(
            model_name='session',
            index=models.Index(fields=['study', 'state'], name='sessions_by_state'),
        ),
        migrations.AddConstraint(
            model_name='session',
            constraint=models.CheckConstraint(condition=models.Q(models.Q(('state', 'finished'), _negated=True), ('finished_at__isnull', False), _connector='OR'), name='finished_has_a_time'),
        ),
        migrations.AddConstraint(
            model_name='participant',
            constraint=models.UniqueConstraint(fields=('study', 'worker_id'), name='one_row_per_worker'),
        ),
        migrations.AddIndex(
            model_name='clip',
            index=models.Index(fields=['study', 'role', '-need', 'lot'], name='neediest_clips'),
        ),
        migrations.AddConstraint(
            model_name='clip',
            constraint=models.UniqueConstraint(fields=('study', 'name'), name='one_clip_per_name'),
        ),
        migrations.AddConstraint(
            model_name='clip',
            constraint=models.CheckConstraint(condition=models.Q(('frames__gt', 0)), name='clip_has_frames'),
        ),
        migrations.AddConstraint(
            model_name='view',
            constraint=models.UniqueConstraint(fields=('session', 'clip'), name='one_view_per_clip'),
        ),
    ]
