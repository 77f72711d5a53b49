"""Abbreviations in headings, and the words that they stand for."""


def table(text: str) -> dict[str, str]:
    return {short: full for short, _, full in (entry.partition("=") for entry in text.split(","))}


SURE = table(  # those with one meaning, which a reply may spell out
    "yrs=years,mins=minutes,tel=phone,telno=phone number,dob=date of birth,qty=quantity,addr=address,"
    "dept=department,desc=description,descr=description,amt=amount,avg=average,max=maximum,min=minimum,"
    "temp=temperature,mfr=manufacturer,lat=latitude,lon=longitude,lng=longitude,yr=year,hrs=hours,wt=weight,"
    "pop=population,mgr=manager,ext=extension,bldg=building,lang=language,acct=account,pct=percentage,"
    "info=information,num=number,nr=number,nbr=number,cnt=count,elev=elevation,e-mail=email,zipcode=zip code,"
    "birthdate=date of birth,firstname=first name,lastname=last name,&=and,#=number"
)
_LIKELY = SURE | table(
    "abv=alcohol by volume,acq=acquired,adj=adjusted,alt=altitude,appt=appointment,apt=apartment,arr=arrival,"
    "ast=assists,att=attendance,auth=author,avail=available,bal=balance,bday=birthday,cal=calories,"
    "cap=capacity,cat=category,chg=change,cmt=comment,coord=coordinates,ctry=country,cty=city,cur=currency,"
    "curr=currency,cust=customer,cyl=cylinders,dep=departure,dest=destination,dia=diameter,diam=diameter,"
    "dir=director,disc=discount,disp=displacement,dist=distance,div=division,dod=date of death,dt=date,"
    "dur=duration,edu=education,emp=employee,est=established,eta=arrival time,freq=frequency,"
    "fname=first name,fte=full-time equivalent,fy=financial year,govt=government,grp=group,hq=headquarters,"
    "ht=height,img=image,inv=invoice,kcal=calories,len=length,lname=last name,loc=location,lvl=level,"
    "mfg=manufacturer,mkt=market,mob=mobile phone,mpg=miles per gallon,msrp=retail price,mth=month,"
    "nat=nationality,ord=order,org=organisation,orig=origin,pax=passengers,percap=per capita,ph=phone,"
    "pkg=package,pmt=payment,pos=position,precip=precipitation,prio=priority,prod=product,prof=professor,"
    "proj=project,pto=paid vacation,pts=points,pub=publisher,qtr=quarter,rcvd=received,rev=revenue,rm=room,"
    "rrp=retail price,sal=salary,sched=scheduled,spd=speed,sqft=square feet,sqm=square metres,src=source,"
    "svc=service,tot=total,txn=transaction,uom=unit of measure,val=value,ver=version,vol=volume,wgt=weight,"
    "whs=warehouse,wk=week,yob=year of birth,ytd=year to date"
)


def spelt_out(words: str) -> str:
    """Lower-case words, with each abbreviation's likeliest meaning in its place. For matching only."""
    return " ".join(_LIKELY.get(word.rstrip("."), word) for word in words.split())
